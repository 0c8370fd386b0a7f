"""The words of exported text, in English, Simplified Chinese and Traditional Chinese."""

from collections.abc import Mapping
from functools import cache

from purtree import _checks
from purtree.errors import OptionError

_LANGUAGES = {"en": 0, "zh": 1, "zh-CN": 1, "zh-Hans": 1, "zh-TW": 2, "zh-Hant": 2, "zh-HK": 2}

_WORDS: Mapping[str, tuple[str, str, str]] = {
    "space": (" ", "", ""),
    # Rules
    "if": ("IF", "如果", "如果"),
    "and": ("AND", "且", "且"),
    "then": ("THEN", "则", "則"),
    "else": ("OTHERWISE", "否则", "否則"),
    "always": ("ALWAYS", "总是", "總是"),
    "first": ("FIRST", "首先", "首先"),
    "in": ("in", "属于", "屬於"),
    "not in": ("not in", "不属于", "不屬於"),
    "is missing": ("is missing", "缺失", "缺失"),
    "is missing or unknown": ("is missing or unknown", "缺失或未知", "缺失或未知"),
    "is known": ("is not missing", "未缺失", "未缺失"),
    "missing": ("missing", "缺失", "缺失"),
    "footnote": (
        "† also holds when the value is missing, or is a category that the model does not know.",
        "† 取值缺失或为模型未见过的类别时，该条件也成立。",
        "† 取值缺失或為模型未見過的類別時，該條件也成立。",
    ),
    "rule": ("Rule", "规则", "規則"),
    "rules": ("Rules", "规则", "規則"),
    "conditions": ("Conditions", "条件", "條件"),
    "conclusion": ("Conclusion", "结论", "結論"),
    "support": ("Support", "支持度", "支持度"),
    "confidence": ("Confidence", "置信度", "信賴度"),
    "deviation": ("SD", "标准差", "標準差"),
    "chance": ("Chance", "概率", "機率"),
    "value": ("Expected value", "期望值", "期望值"),
    "title": ("{n} rules for {target}.", "{target}：共 {n} 条规则。", "{target}：共 {n} 條規則。"),
    "title 1": ("1 rule for {target}.", "{target}：共 1 条规则。", "{target}：共 1 條規則。"),
    "match one": ("Every row matches exactly one.", "每行恰好符合一条。", "每列恰好符合一條。"),
    "match first": (
        "The first match wins.",
        "以第一条符合的规则为准。",
        "以第一條符合的規則為準。",
    ),
    "match last": (
        "Follow each rule as its conditions come true.",
        "条件成立时，依次执行各条规则。",
        "條件成立時，依次執行各條規則。",
    ),
    "match view": (
        "This is a view for reading, not the whole model in order.",
        "此视图仅供阅读，不能用于预测。",
        "此檢視僅供閱讀，不能用於預測。",
    ),
    "origin shortened": (
        "They give the tree's answer for every row.",
        "对任何一行，结论都与决策树相同。",
        "對任何一列，結論都與決策樹相同。",
    ),
    "origin generalized": (
        "They are a different model from the tree, and may give other answers.",
        "这是与原决策树不同的模型，结论可能不同。",
        "這是與原決策樹不同的模型，結論可能不同。",
    ),
}


@cache
def words(lang: str) -> Mapping[str, str]:
    known = {name.lower(): column for name, column in _LANGUAGES.items()}
    column = known.get(str(lang).lower().replace("_", "-"))
    if column is None:
        raise OptionError(f"lang must be one of {_checks.listing(_LANGUAGES)}, not {lang!r}.")
    return {key: forms[column] for key, forms in _WORDS.items()}
