// A table that sorts, filters and pages. Its charts follow the rows that pass, in its order.

const PAGE = 10;
const LONG_TEXT = 48;
const collator = new Intl.Collator("en", { numeric: true });

class Table {
  constructor(host, block) {
    this.block = block;
    this.rows = records(block.frame);
    this.columns = block.frame.columns.map(([name, kind]) => {
      const values = pluck(this.rows, name);
      const isLong = kind === "text" && values.some((value) => value?.length > LONG_TEXT);
      const style = NUMERIC.has(kind) ? "numeric" : kind === "list" || kind === "steps" ? "list" : isLong ? "long" : "";
      const isBlank = name === "message" && values.every((value) => value === null);
      return { name, kind, style, isBlank, format: columnFormat(values, kind) };
    });
    this.tests = new Map(); // by the input that sets each
    this.order = null;
    this.allColumns = !block.first.length;
    this.charts = block.charts.map((chart) => new Chart(element("div"), chart, block.frame));

    host.className = "explorer";
    if (block.filters.length) host.append(this.filters());
    host.append(...this.charts.map((chart) => chart.host), this.card());
    this.refresh();
  }

  filters() {
    const named = (names) => this.columns.filter(({ name }) => names.includes(name));
    const labelled = (column) => element("label", {}, `${column.name} contains`, this.search([column], "anything"));
    const labels = [...named(this.block.filters).map(labelled), ...named(this.block.minimums).map(this.minimum, this)];
    const { note } = this.block.frame;
    const warning = element("p", { className: "note" }, note && `${note} The filters search only these.`);
    return element(
      "div",
      { className: "card filters" },
      element("h3", {}, `Filter the ${this.block.title.toLowerCase()}`),
      labels,
      warning,
    );
  }

  minimum({ name, kind }) {
    const input = element("input", { type: "number", step: "any", min: 0, placeholder: "any" });
    this.watch(input, () => {
      // Rounded as the rows were, so that a row right on the bound passes.
      const bound = Number((input.value / (kind === "share" ? 100 : 1)).toPrecision(12));
      return (row) => row[name] !== null && row[name] >= bound;
    });
    return element("label", {}, `min ${name}${kind === "share" ? ", %" : ""}`, input);
  }

  search(columns, placeholder) {
    const input = element("input", { type: "search", placeholder });
    if (columns.length > 1) input.ariaLabel = `Search ${this.block.title}`;
    this.watch(input, () => {
      const phrases = input.value
        .toLowerCase()
        .split(",")
        .map((phrase) => phrase.trim());
      return (row) => {
        const text = columns
          .map(({ name }) => asText(row[name]))
          .join("\n")
          .toLowerCase();
        return phrases.every((phrase) => text.includes(phrase));
      };
    });
    return input;
  }

  watch(input, makeTest) {
    input.oninput = () => {
      input.value ? this.tests.set(input, makeTest()) : this.tests.delete(input);
      this.refresh();
    };
  }

  card() {
    const { title, folded, filters, first, frame } = this.block;
    const head = element("div", { className: "head" }, !folded && element("h3", {}, title));
    if (!filters.length && this.rows.length > PAGE) head.append(this.search(this.columns, "Search"));
    if (!this.allColumns && this.columns.some(({ name }) => !first.includes(name))) {
      const onchange = (event) => {
        this.allColumns = event.target.checked;
        this.showPage(this.page);
      };
      head.append(element("label", {}, element("input", { type: "checkbox", onchange }), "All columns"));
    }
    const turn = (sign, ariaLabel, step) =>
      element("button", { ariaLabel, onclick: () => this.showPage(this.page + step) }, sign);
    this.table = element("table", { ariaLabel: title });
    this.tally = element("span", { role: "status" });
    this.buttons = [turn("‹", "Previous page", -1), turn("›", "Next page", 1)];
    const foot = element("div", { className: "foot" }, this.tally, this.buttons);
    foot.hidden = this.rows.length <= PAGE && !frame.note && !filters.length;
    const body = [head, element("div", { className: "scroll" }, this.table), foot];
    if (!folded) return element("div", { className: "card" }, body);
    const size = element("small", {}, `${grouped.format(frame.total)} ${frame.total === 1 ? "row" : "rows"}`);
    return element("details", { className: "card" }, element("summary", {}, title, size), body);
  }

  sortBy(column) {
    const descending = this.order?.column === column ? !this.order.descending : NUMERIC.has(column.kind);
    this.order = { column, descending };
    this.refresh();
    this.table.querySelector("[aria-sort] button").focus();
  }

  refresh() {
    const tests = [...this.tests.values()];
    this.passing = this.rows.filter((row) => tests.every((test) => test(row)));
    if (this.order) {
      const {
        column: { name, kind },
        descending,
      } = this.order;
      const compare = NUMERIC.has(kind) ? (a, b) => a - b || 0 : (a, b) => collator.compare(asText(a), asText(b));
      const nullsLast = (a, b) => (a === null) - (b === null);
      this.passing.sort((a, b) => nullsLast(a[name], b[name]) || compare(a[name], b[name]) * (descending ? -1 : 1));
    }
    this.showPage(0);
    for (const chart of this.charts) chart.show(this.passing);
  }

  showPage(page) {
    this.page = page;
    const columns = this.columns.filter(
      ({ name, isBlank }) => !isBlank && (this.allColumns || this.block.first.includes(name)),
    );
    const rows = this.passing.slice(page * PAGE, (page + 1) * PAGE);
    this.table.replaceChildren(
      element(
        "thead",
        {},
        element(
          "tr",
          {},
          columns.map((column) => this.heading(column)),
        ),
      ),
      element(
        "tbody",
        {},
        rows.map((row) =>
          element(
            "tr",
            {},
            columns.map((column) => cell(row[column.name], column)),
          ),
        ),
      ),
    );
    const [from, to, all] = [page * PAGE + 1, page * PAGE + rows.length, this.passing.length].map(grouped.format);
    const tally = rows.length ? `${from}–${to} of ${all}${this.tests.size ? " that match" : ""}.` : "No row matches.";
    this.tally.textContent = `${tally} ${this.block.frame.note}`.trim();
    this.buttons[0].disabled = page === 0;
    this.buttons[1].disabled = (page + 1) * PAGE >= this.passing.length;
  }

  heading(column) {
    const button = element("button", { onclick: () => this.sortBy(column) }, column.name);
    const heading = element("th", { scope: "col", className: column.style }, button);
    if (this.order?.column === column) heading.ariaSort = this.order.descending ? "descending" : "ascending";
    return heading;
  }
}

function cell(value, { name, kind, style, format }) {
  const span = (className, text) => element("span", { className }, text);
  const items = (list) => [list].flat().map((item) => span("item", asText(item)));
  const steps = (list, step) => list.flatMap((each, place) => [place ? span("then", "→") : null, ...step(each)]);
  const made = element("td", { className: style });
  if (value === null) made.append(span("null", "–"));
  else if (kind === "steps" || (kind === "list" && name === "path"))
    made.append(...steps(value, items).filter(Boolean));
  else if (kind === "list") made.append(...items(value));
  else if (kind === "status") made.append(span(`status ${TONES[value] ?? "plain"}`, value));
  else made.append(format(value));
  if (kind === "number" && value !== null) made.title = value;
  if (kind === "integer" && value !== null && (name === "cluster" || name === "community")) {
    made.prepend(Object.assign(span("swatch"), { style: `background: ${colourOf(value)}` }));
  }
  return made;
}
