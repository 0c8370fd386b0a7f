"""Trees deeper than Python's limit on recursion."""

from support import deep_tree, table

from purtree import edit, prune


def test_every_pruner_serves_a_deep_tree():
    tree, data = deep_tree(1100), table(x=list(range(1101)), y=[i % 2 for i in range(1101)])
    pruners = [
        prune.pessimistic(),
        prune.minimum_error(),
        prune.minimum_error(8),
        prune.error_based(),
        prune.collapse(),
        prune.cost_complexity(0.03),
        prune.max_depth(1),
        prune.max_leaves(3),
        prune.reduced_error(data),
        prune.error_based(raise_with=data),
    ]
    sizes = [pruner(tree).n_leaves for pruner in pruners]
    assert sizes[4:9] == [1101, 1, 2, 3, 1101] and max(sizes) == 1101
    assert prune.cost_complexity_path(tree)[-1].n_leaves == 1
    [change] = edit.diff(tree, edit.prune_at(tree, [1] * 1099))
    assert len(change.path) == 1099
