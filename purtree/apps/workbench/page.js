// Draws the model's `picture` and `page`, and sends actions. Users' text is only ever set as text.
// The picture is purtree's own markup, which has escaped it.

const TABS = ["steer", "decide", "versions", "files"];
const LEAST_FIT = 0.62; // A tree that would have to shrink further is scrolled instead,
const READING = 0.9; // at this size.

/** An element. Of its options, onclick and the like are listeners, and the rest attributes. */
function h(name, options, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(options ?? {})) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(key, value);
  }
  element.append(...children.flat(2).filter((child) => child !== false && child != null));
  return element;
}

/** The key names a control, so that it keeps the focus when the page is drawn again. */
function button(key, text, onclick, options) {
  return h("button", { type: "button", "data-key": key, onclick, ...options }, text);
}

function input(key, value, options) {
  return h("input", { "data-key": key, value, ...options });
}

function select(key, texts, chosen, choose, options) {
  const items = texts.map((text, n) => h("option", { value: n, selected: n === chosen }, text));
  const onchange = (event) => choose?.(event.target.selectedIndex);
  return h("select", { "data-key": key, onchange, ...options }, items);
}

function form(submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return h("form.pt-row", { onsubmit }, children);
}

const submitter = (key, text) => button(key, text, null, { type: "submit", class: "pt-main" });
const field = (text, control) => h("label", null, h("span", null, text), control);
const section = (title, ...children) => h("section", null, h("h3", null, title), children);
const note = (text) => h("p.pt-note", null, text);
const numbers = (count) => Array.from({ length: count }, (_, n) => String(n));
const cells = (tag, texts) => texts.map((text) => h(`${tag}.n`, null, text));
const table = (header, ...bodies) =>
  h(".pt-table", null, h("table", null, h("thead", null, h("tr", null, header)), bodies));

function grid([header, ...rows]) {
  const line = (row) => h("tr", null, cells("td", row));
  return table(cells("th", header), h("tbody", null, rows.map(line)));
}

const withoutRules = ({ header, rows }) => grid([header, ...rows].map((row) => row.slice(0, -1)));
const sideways = ({ header, rows }) =>
  grid(header.map((name, n) => [name, ...rows.map((row) => row[n])]));

function header({ page, say, send }) {
  const tile = (name, value, aside) =>
    h(".pt-tile", null, h("span", null, name), h("b", null, value), h("small", null, aside));
  const scores = Object.entries(page.training).map(([name, trained]) =>
    name in page.validation
      ? tile(
          `${name} · ${say["source valid"]}`,
          page.validation[name],
          `${say.training} ${trained}`,
        )
      : tile(`${name} · ${say.training}`, trained),
  );
  const event = select("event", page.classes, page.event, (code) => send("event", { code }));
  return [
    h("h2", null, page.target),
    tile(say.leaves, page.leaves),
    scores,
    h(
      ".pt-row",
      null,
      page.canChooseEvent && field(say["rate of"], event),
      button("undo", `↶ ${say.undo}`, () => send("undo"), { disabled: !page.canUndo }),
      button("redo", `↷ ${say.redo}`, () => send("redo"), { disabled: !page.canRedo }),
    ),
  ];
}

function chosenNode({ page, say }) {
  const conditions = page.conditions.length ? page.conditions : [say["all rows"]];
  return h(
    "section.pt-rule",
    null,
    h("h3", null, `${say.node} ${page.node}`, h("small", null, page.counts)),
    h(
      "ul",
      null,
      conditions.map((text) => h("li", null, text)),
    ),
  );
}

function candidates({ page, say, send }) {
  const { header, lines } = page.panel.candidates;
  if (!lines.length) return section(say.candidates, note(say["no candidates"]));
  const body = ({ number, column, figures, branches }) =>
    h(
      "tbody",
      { class: column === page.panel.column && "pt-chosen" },
      h(
        "tr",
        null,
        h(
          "th",
          null,
          button(`see ${number}`, column, () => send("column", { column })),
        ),
        cells("td", [...figures, "", ""]),
        h("td.n", { rowspan: branches.length + 1 }, [
          button(`apply ${number}`, say.apply, () => send("apply", { number })),
        ]),
      ),
      branches.map(([text, ...rest]) =>
        h("tr", null, h("td.pt-note", { colspan: figures.length + 1 }, text), cells("td", rest)),
      ),
    );
  const headings = [h("th", null, say.column), cells("th", [...header, ""])];
  const resample = button("resample", say.resample, () => send("resample"));
  return h(
    "section.pt-candidates",
    null,
    h("h3", null, say.candidates, resample),
    table(headings, lines.map(body)),
  );
}

/** Where a rate or mean lies among those of some bars, from 0 to 1. */
function scaleOf(bars) {
  const values = bars.filter((bar) => bar.rows).map((bar) => bar.value);
  const low = Math.min(0, ...values);
  const range = Math.max(...values) - low || 1;
  return (bar) => (bar.value - low) / range;
}

function histogram({ page, say, send }, { bars, marks, threshold, isOwn }) {
  if (!bars.length) return null;
  const most = Math.max(...bars.map((bar) => bar.rows));
  const height = scaleOf(bars);
  const outcome = page.classes.length ? say.rate : say.mean;
  const describe = (bar) =>
    `≤ ${bar.label} · ${say["n rows"]} ${bar.count} · ${outcome} ${bar.text}`;
  const value = input("threshold", threshold, { size: 12, required: true });
  const line = (at) => h(".pt-mark", { style: `left: ${(100 * at) / bars.length}%` });
  const draft = h(".pt-mark.pt-draft", { hidden: true });
  const reading = h("span");
  const slider = input("slider", Math.round(marks[0] ?? 0), {
    type: "range",
    max: bars.length,
    "aria-label": say.threshold,
    oninput: () => choose(Math.max(slider.valueAsNumber, 1)),
  });
  function choose(count) {
    slider.value = count;
    value.value = bars[count - 1].label;
    reading.textContent = describe(bars[count - 1]);
    slider.setAttribute("aria-valuetext", reading.textContent);
    draft.style.left = `${(100 * count) / bars.length}%`;
    draft.hidden = false;
  }
  const column = (bar, n) =>
    h(
      ".pt-bin",
      { title: describe(bar), onclick: () => choose(n + 1) },
      h("i", { style: `height: ${(100 * bar.rows) / most}%` }),
      bar.rows > 0 && h("b", { style: `bottom: ${100 * height(bar)}%` }),
    );
  const top = bars.filter((bar) => bar.rows).reduce((a, b) => (b.value > a.value ? b : a));
  const every = Math.ceil((bars.length * Math.max(...bars.map((b) => b.label.length + 3))) / 60);
  const tick = (bar, n) => h("span", null, n % every === 0 && h("span", null, bar.label));
  const key = (kind, text) => h(`span.pt-key.${kind}`, null, text);
  return [
    h(
      ".pt-legend",
      null,
      key("pt-rows", say["n rows"]),
      key("pt-rate", say["up to"].replace("{name}", outcome).replace("{n}", top.text)),
      reading,
    ),
    h(".pt-chart", null, bars.map(column), marks.map(line), draft),
    slider,
    h(".pt-ticks", null, bars.map(tick)),
    form(
      () => send("threshold", { value: value.value }),
      field(say.threshold, value),
      submitter("cut", isOwn ? say.move : say["split here"]),
    ),
  ];
}

function categories({ page, say, send }, { categories: bars }) {
  const most = Math.max(...bars.map((bar) => bar.rows));
  const width = scaleOf(bars);
  const choices = numbers(Math.max(...bars.map((bar) => bar.to), 1) + 2);
  const sides = bars.map((bar) =>
    select(`side ${bar.code}`, choices, bar.to, null, { "aria-label": bar.label }),
  );
  const meter = (kind, share, text) =>
    h(`td.n.pt-meter.${kind}`, { style: `--share: ${share}` }, text);
  const row = (bar, n) =>
    h(
      "tr",
      null,
      h("td", null, bar.label),
      meter("pt-rows", bar.rows / most, bar.count),
      meter("pt-rate", width(bar), bar.text),
      h("td.n", null, sides[n]),
    );
  const outcome = page.classes.length ? say.rate : say.mean;
  const moved = () => bars.map((bar, n) => [bar.code, sides[n].selectedIndex]);
  return [
    table(cells("th", ["", say["n rows"], outcome, say.branch]), h("tbody", null, bars.map(row))),
    form(() => send("regroup", { moved: moved() }), submitter("regroup", say["split here"])),
  ];
}

function distribution(context) {
  const { page, say, send } = context;
  const { column, distribution: found, branches, missing } = page.panel;
  if (!found) return null;
  const choose = (n) => send("column", { column: page.columns[n] });
  const columns = select("column", page.columns, page.columns.indexOf(column), choose);
  const absent = `${say["missing values"]}${say.colon}${found.missing.count} · ${found.missing.text}`;
  const drawn = (found.categories ? categories : histogram)(context, found);
  const route = (n) => send("missing", { branch: n < branches ? n : null });
  const sides = [...numbers(branches).map((n) => `${say.branch} ${n}`), say.apart];
  return h(
    "section.pt-column",
    null,
    h("h3", null, field(say.column, columns), found.missing.rows > 0 && h("small", null, absent)),
    drawn,
    found.isOwn && field(say["missing go"], select("missing", sides, missing, route)),
  );
}

function steer(context) {
  const { page, say, send } = context;
  const levels = select("levels", ["1", "2", "3", "4"], 0);
  const reshaping = h(
    ".pt-row",
    null,
    button("prune", say.prune, () => send("prune"), { disabled: page.isLeaf }),
    button("grow", say.grow, () => send("grow", { levels: levels.selectedIndex + 1 })),
    field(say.levels, levels),
  );
  return [chosenNode(context), reshaping, distribution(context), candidates(context)];
}

function naming({ page, say, send }) {
  const action = input("action", page.action, { size: 12 });
  const name = input("name", page.name, { size: 12 });
  return form(
    () => send("assign", { action: action.value, name: name.value }),
    page.classes.length > 0 && field(say.action, action),
    field(say.name, name),
    submitter("assign", say.assign),
  );
}

function terms({ page, say, send }) {
  const { terms: now, amounts } = page.panel;
  const order = select("order", [say["lowest first"], say["highest first"]], +now.highest_first);
  const amount = select("amount", [say.none, ...amounts], amounts.indexOf(now.amount) + 1);
  const gains = page.classes.map((_, n) =>
    input(`payoff ${n}`, now.payoffs[n], { type: "number", step: "any" }),
  );
  const submit = () =>
    send("terms", {
      highest_first: order.selectedIndex === 1,
      payoffs: gains.some((gain) => gain.value) ? gains.map((gain) => Number(gain.value)) : [],
      amount: amounts[amount.selectedIndex - 1] ?? "",
    });
  order.addEventListener("change", submit);
  return form(
    submit,
    order,
    field(say.amount, amount),
    gains.map((gain, n) => field(`${say.payoff} · ${page.classes[n]}`, gain)),
    button("terms", say.reckon, null, { type: "submit" }),
  );
}

function cutoffs(context) {
  const { page, say, send, drafts } = context;
  const { header, rows } = page.panel.cutoffs;
  const last = rows.length - 1;
  const line = (row, n) => h("tr", { onclick: () => choose(n) }, cells("td", row));
  const lines = rows.map(line);
  const slider = input("line", 0, {
    type: "range",
    max: last,
    "aria-label": say["cut-offs"],
    oninput: () => choose(slider.valueAsNumber),
  });
  const tiles = h(".pt-row.pt-totals");
  function choose(chosen) {
    drafts.line = chosen;
    slider.value = chosen;
    for (const [n, each] of lines.entries()) each.classList.toggle("pt-chosen", n <= chosen);
    const tile = (name, n) =>
      h(".pt-tile", null, h("span", null, name), h("b", null, rows[chosen][n]));
    tiles.replaceChildren(...header.map(tile).slice(1, -1));
  }
  choose(Math.min(drafts.line ?? last >> 1, last));
  const pair = drafts.actions.map((word, n) => {
    const oninput = (event) => drafts.actions.splice(n, 1, event.target.value);
    return input(`pair ${n}`, word, { size: 6, required: true, oninput });
  });
  const { actions } = drafts;
  const limit = input("limit", "", {
    type: "number",
    step: "any",
    min: 0,
    max: 100,
    required: true,
  });
  return section(
    say["cut-offs"],
    terms(context),
    tiles,
    slider,
    form(
      () => send("take", { actions, line: drafts.line }),
      field(say.taken, pair[0]),
      field(say.rest, pair[1]),
      submitter("take", say.take),
    ),
    form(
      () => send("limit", { actions, percent: limit.valueAsNumber }),
      field(page.panel.basis === "test" ? say["sure limit"] : say["observed limit"], limit),
      button("bound", say.find, null, { type: "submit" }),
    ),
    h(".pt-lines", null, table(cells("th", header), h("tbody", null, lines))),
  );
}

function basis({ page, say }) {
  const rows = page.panel.basis;
  return h(rows === "test" ? "p.pt-note" : "p.pt-caution", null, say[`on ${rows}`]);
}

function decide(context) {
  const { panel } = context.page;
  return [
    chosenNode(context),
    naming(context),
    basis(context),
    panel.cutoffs && cutoffs(context),
    panel.totals && section(context.say.totals, sideways(panel.totals)),
    panel.segments && section(context.say.totals, withoutRules(panel.segments)),
  ];
}

function versions({ page, say, send }) {
  const { lines } = page.panel;
  const names = [...new Set(lines.flatMap((line) => Object.keys(line.scores)))];
  const row = ({ edit, parent, leaves, scores }, version) =>
    h(
      "tr",
      { class: version === page.version && "pt-chosen" },
      h(
        "td.n",
        null,
        parent === null || parent === version - 1 ? version : `${parent} → ${version}`,
      ),
      h(
        "th",
        null,
        button(`version ${version}`, edit, () => send("version", { version })),
      ),
      cells("td", [leaves, ...names.map((name) => scores[name] ?? "-")]),
    );
  const on = Object.keys(page.validation).length ? say["source valid"] : say.training;
  const headings = cells("th", ["#", "", say.leaves, ...names]);
  return section(`${say.versions} · ${on}`, table(headings, h("tbody", null, lines.map(row))));
}

function files(context) {
  const { page, say, fetchFile } = context;
  const { code, dialects } = page.panel;
  const dialect = select("dialect", dialects, 0, null, { "aria-label": "SQL" });
  const offer = (name, extra, more) =>
    h(
      ".pt-row.pt-file",
      null,
      button(name, `↓ ${name}`, () => fetchFile(name, more?.())),
      h("span", null, say[`file ${name.replace(".", " ")}`]),
      extra,
    );
  return [
    offer("model.json"),
    offer("rules.txt"),
    offer("rules.sql", dialect, () => ({ dialect: dialects[dialect.selectedIndex] })),
    offer("report.html"),
    offer("replay.py"),
    offer("start.json"),
    basis(context),
    h("pre", { tabindex: 0 }, code),
  ];
}

function tabs({ page, say, send }) {
  return TABS.map((tab) =>
    button(tab, say[tab], () => send("tab", { tab }), { "aria-current": String(tab === page.tab) }),
  );
}

/** The node that an arrow key leads to, among the names of all, each before its children. */
function neighbour(names, { node: name, runsDown }, key) {
  const path = name === "root" ? [] : name.split(".");
  const parent = path.slice(0, -1).join(".") || "root";
  const prefix = name === "root" ? "" : `${name}.`;
  const level = names.filter((own) => own !== "root" && own.split(".").length === path.length);
  return {
    Home: "root",
    [runsDown ? "ArrowUp" : "ArrowLeft"]: parent,
    [runsDown ? "ArrowDown" : "ArrowRight"]: names.find(
      (own) => own !== "root" && own.startsWith(prefix),
    ),
    [runsDown ? "ArrowLeft" : "ArrowUp"]: level[level.indexOf(name) - 1],
    [runsDown ? "ArrowRight" : "ArrowDown"]: level[level.indexOf(name) + 1],
  }[key];
}

/** The picture, in which nodes are chosen by the pointer or by the arrow keys. */
function canvas(model, say, send) {
  let wanted = null; // The user's zoom, if any.
  const paper = h(".pt-paper", { tabindex: 0, role: "application", "aria-label": say.keys });
  const groups = () => [...paper.querySelectorAll("[data-node]")];
  const box = () => paper.firstElementChild.viewBox.baseVal;
  const across = () => Math.min(1.25, (paper.clientWidth - 26) / box().width);
  const fit = () => Math.min(across(), (paper.clientHeight - 58) / box().height);
  const zoom = () =>
    wanted ?? (across() < LEAST_FIT ? READING : Math.min(across(), Math.max(fit(), READING)));
  const resize = () => paper.style.setProperty("--width", `${box().width * zoom()}px`);
  const whole = button("whole", say.whole, () => send("whole"));
  function mark() {
    const { node, isLarge, isWhole } = model.get("page");
    whole.hidden = !isLarge;
    whole.classList.toggle("pt-main", isWhole);
    whole.setAttribute("aria-pressed", isWhole);
    for (const group of groups()) group.classList.toggle("pt-chosen", group.dataset.node === node);
    const chosen = paper.querySelector(".pt-chosen > rect")?.getBoundingClientRect();
    const frame = paper.getBoundingClientRect();
    if (!chosen) return;
    if (chosen.top < frame.top || chosen.bottom > frame.bottom) {
      paper.scrollTop += chosen.top - frame.top - frame.height / 2;
    }
    const ahead = Math.min(frame.width / 2, 300); // Room for its branches.
    if (chosen.left < frame.left || chosen.right + ahead > frame.right) {
      paper.scrollLeft += chosen.left - frame.left - frame.width / 4;
    }
  }
  function draw() {
    paper.innerHTML = model.get("picture");
    resize();
    mark();
  }
  const zoomTo = (size) => () => {
    wanted = Math.max(0.02, Math.min(3, size()));
    resize();
    mark();
  };
  paper.addEventListener("click", (event) => {
    const node = event.target.closest("[data-node]")?.dataset.node;
    if (node) send("select", { node });
  });
  paper.addEventListener("keydown", (event) => {
    const names = groups().map((group) => group.dataset.node);
    const node = neighbour(names, model.get("page"), event.key);
    if (event.key.startsWith("Arrow") || node) event.preventDefault();
    if (node) send("select", { node });
    if (event.key === "Delete") send("prune");
  });
  const watcher = new ResizeObserver(() => {
    resize();
    mark();
  });
  const zooming = h(
    ".pt-zoom",
    null,
    button(
      "out",
      "−",
      zoomTo(() => zoom() * 0.8),
      { "aria-label": say["zoom out"] },
    ),
    button("fit", say.fit, zoomTo(fit)),
    button(
      "in",
      "+",
      zoomTo(() => zoom() * 1.25),
      { "aria-label": say["zoom in"] },
    ),
    button("turn", say.turn, () => send("turn")),
    whole,
  );
  const element = h(".pt-canvas", null, paper, zooming);
  watcher.observe(element);
  return { element, draw, mark, watcher };
}

function download({ name, text }) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function render({ model, el }) {
  const say = model.get("words");
  const drafts = { actions: [say.approve, say.decline], line: null };
  const isBusy = () => root.getAttribute("aria-busy") === "true";
  function ask(message) {
    if (isBusy()) return; // The page may be about to change under that click.
    root.setAttribute("aria-busy", "true");
    model.send(message);
  }
  const send = (action, given) => ask({ do: action, ...given });
  const fetchFile = (file, given) => ask({ file, ...given });
  const tree = canvas(model, say, send);
  const [top, nav, panel] = [h("header"), h("nav"), h(".pt-panel")];
  const message = h("p.pt-message", { role: "alert" });
  // The classes and the attribute keep a notebook from reading formulas, and from taking our keys.
  const root = h(
    ".pt-bench.tex2jax_ignore.mathjax_ignore",
    { lang: say.tag, "data-lm-suppress-shortcuts": true, tabindex: -1 },
    top,
    h(".pt-body", null, tree.element, h(".pt-side", null, nav, message, panel)),
  );
  root.classList.toggle("pt-alone", model.get("is_alone"));
  root.addEventListener("keydown", (event) => {
    // A notebook would take the Enter key for itself.
    if (event.key === "Enter" && !event.isComposing && event.target.matches("input, button")) {
      event.preventDefault();
      if (event.target.matches("button")) event.target.click();
      else event.target.form?.requestSubmit();
    }
    const isUndo = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "z";
    if (!isUndo || event.target.matches("input:not([type=range])")) return;
    event.preventDefault();
    send(event.shiftKey ? "redo" : "undo");
  });

  function draw() {
    const page = model.get("page");
    const context = { page, say, send, fetchFile, drafts };
    const focused = root.getRootNode().activeElement;
    const hadFocus = root.contains(focused);
    const fill = (element, parts) => element.replaceChildren(...h("", null, parts).childNodes);
    fill(top, header(context));
    fill(nav, tabs(context));
    fill(panel, { steer, decide, versions, files }[page.tab](context));
    const place = `${page.tab} ${page.node} ${page.panel.column}`;
    if (panel.dataset.place !== place) panel.scrollTop = 0;
    panel.dataset.place = place;
    tree.mark();
    if (hadFocus && !focused.isConnected) {
      const controls = [...root.querySelectorAll("[data-key]:enabled")];
      const same = controls.find((control) => control.dataset.key === focused.dataset.key);
      (same ?? root.querySelector(".pt-paper")).focus({ preventScroll: true });
    }
  }
  function answered(reply) {
    if (!isBusy()) return; // Another view of this widget asked.
    root.setAttribute("aria-busy", "false");
    message.textContent = reply.message;
    message.classList.toggle("pt-refused", reply.isRefused);
    if (reply.name) download(reply);
  }

  el.append(root);
  tree.draw();
  draw();
  model.on("change:picture", tree.draw);
  model.on("change:page", draw);
  model.on("msg:custom", answered);
  return () => tree.watcher.disconnect();
}

export default { render };
