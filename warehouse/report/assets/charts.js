// Bars, scatters and heat maps.

const LIFT_SCALE = [[0, "#a9c4f5"], [0.35, "#4269d0"], [0.7, "#a04fc4"], [1, "#e5565b"]];

function describeRule(rule, kinds) {
  const [left, right] = ["antecedent", "consequent"].map((side) => shortened(asText(rule[side], kinds.get(side)), 60));
  const measures = ["support", "confidence", "lift"].map((name) => `${name} ${asText(rule[name], kinds.get(name))}`);
  return `${left}\n→ ${right}\n${measures.join(" · ")}`;
}

/** Colours rules by lift. A few huge lifts would leave the rest alike, so the scale ends before them. */
function byLift(rules, showscale) {
  const lifts = pluck(rules, "lift").map(Number), sorted = [...lifts].sort((a, b) => a - b);
  const colorbar = { title: { text: "lift" }, thickness: 8, len: 0.8, outlinewidth: 0, xpad: 4 };
  const cmax = sorted[Math.floor(sorted.length * 0.99)];
  return { color: lifts, cmin: sorted[0], cmax, colorscale: LIFT_SCALE, showscale, colorbar };
}

drawings.ruleScatter = ({ rows, kinds }) => {
  const rules = [...rows].sort((a, b) => a.lift - b.lift), supports = pluck(rules, "support");
  const isWide = Math.min(...supports) > 0 && Math.max(...supports) > 30 * Math.min(...supports);
  const marker = { ...byLift(rules, rules.length > 0), size: rules.length > 500 ? 5 : 9, opacity: 0.8 };
  return {
    traces: [{ x: supports, y: pluck(rules, "confidence"), mode: "markers", marker, ...hovering(rules.map((rule) => describeRule(rule, kinds))) }],
    layout: {
      height: 420,
      xaxis: { title: "support", tickformat: ".3~p", ...(isWide ? { type: "log", tickvals: roundNumbers(supports) } : { nticks: 7 }) },
      yaxis: { title: "confidence", tickformat: ".3~p" },
    },
    note: "A dot is a rule. Drag to zoom; double-click to return.",
  };
};

/** A bar for each of the first rows. `group` names a column to tell them apart by, and `colour` one of cluster numbers. */
drawings.bars = ({ rows, kinds, width, label, value, group, colour }) => {
  const shown = rows.slice(0, 15), name = (row) => asText(row[label], kinds.get(label));
  const groups = [...groupBy(shown, (row) => row[group] ?? "")].sort(([a], [b]) => collator.compare(a, b));
  const format = columnFormat(pluck(shown, value), kinds.get(value));
  const traces = groups.map(([key, members], place) => ({
    type: "bar",
    orientation: "h",
    name: typeof key === "number" ? `${key} ${key === 1 ? "item" : "items"}` : key,
    x: pluck(members, value),
    y: members.map((row) => shown.indexOf(row)),
    width: 0.68,
    text: members.map((row) => format(row[value])),
    textposition: "outside",
    cliponaxis: false,
    marker: { color: colour ? pluck(members, colour).map(colourOf) : colourOf(place) },
    ...hovering(members.map((row) => [shortened(name(row), 90), row.reason].filter(Boolean).join("\n"))),
  }));
  return {
    traces,
    layout: {
      height: Math.max(shown.length * 24 + 40, 110),
      barmode: "overlay",
      showlegend: groups.length > 1,
      margin: { l: 12, r: 52, t: 4, b: 8 },
      xaxis: { visible: false, fixedrange: true },
      yaxis: namedAxis(shown.map((row) => shortened(name(row), Math.round(width / 14))), { range: [shown.length - 0.5, -0.5] }),
    },
    note: firstOf(shown, rows, "rows"),
  };
};

drawings.sizes = ({ sizes }) => {
  const counts = pluck(sizes, "count");
  const text = counts.map(grouped.format);
  return {
    traces: [{ type: "bar", x: pluck(sizes, "size"), y: counts, width: 0.6, text, textposition: "outside", cliponaxis: false, hoverinfo: "x+y", marker: { color: PALETTE[0] } }],
    layout: { height: 400, margin: { l: 12, r: 14, t: 20, b: 12 }, xaxis: { title: "items", type: "category" } },
  };
};

drawings.runs = ({ rows }) => {
  const runs = [...rows].sort((a, b) => collator.compare(b.started, a.started)).reverse();
  const traces = [...groupBy(runs, (run) => run.status)].map(([status, members]) => ({
    type: "bar",
    name: status,
    x: members.map((run) => runs.indexOf(run)),
    y: pluck(members, "seconds"),
    width: 0.7,
    marker: { color: theme(TONES[status] ?? "edge") },
    ...hovering(members.map((run) => `${run.started}\n${number(run.seconds)} s, ${grouped.format(run.loaded)} rows loaded`)),
  }));
  const xaxis = { title: "oldest to latest", showticklabels: false, range: [-0.6, Math.max(runs.length, 8) - 0.4] };
  return { traces, layout: { height: 232, showlegend: true, barmode: "overlay", xaxis, yaxis: { title: "seconds" } } };
};

drawings.histograms = ({ bins, width }) => {
  const columns = [...groupBy(bins, (bin) => bin.column_name)];
  const across = Math.max(Math.min(columns.length, Math.floor(width / 280)), 1), down = Math.ceil(columns.length / across) || 1;
  const layout = { height: down * 210, grid: { rows: down, columns: across, pattern: "independent", xgap: 0.16, ygap: 0.36 }, barcornerradius: 1 };
  const traces = columns.map(([name, own], place) => {
    const suffix = place ? place + 1 : "";
    layout[`xaxis${suffix}`] = { title: shortened(name, 40) };
    layout[`yaxis${suffix}`] = { nticks: 5 };
    return {
      type: "bar",
      xaxis: `x${suffix}`,
      yaxis: `y${suffix}`,
      x: own.map((bin) => bin.start + bin.width / 2),
      y: pluck(own, "count"),
      width: own[0].width * 0.88,
      marker: { color: PALETTE[0] },
      ...hovering(own.map((bin) => `${number(bin.start)} to ${number(bin.start + bin.width)}: ${grouped.format(bin.count)}`)),
    };
  });
  return { traces, layout };
};

drawings.clusterScatter = ({ points, cluster, axes, subspace, pick }) => {
  if (subspace) {
    const chosen = pick("subspace", distinct(pluck(points, subspace)).filter(Boolean).sort((a, b) => b.length - a.length));
    points = points.filter((point) => point[cluster] < 0 || point[subspace] === chosen);
  }
  const x = pick("x", axes), y = axes.length > 1 ? pick("y", axes, 1) : cluster;
  const clusters = [...groupBy(points, (point) => point[cluster])].sort(([a], [b]) => a - b);
  const groups = clusters.length > 40 ? [[null, points]] : clusters; // a trace each would be slow
  const name = (label) => (label < 0 ? "noise" : `cluster ${label}`);
  const traces = groups.map(([label, members]) => ({
    name: label < 0 ? "noise" : String(label),
    x: pluck(members, x).map(Number),
    y: pluck(members, y).map(Number),
    mode: "markers",
    marker: { color: label === null ? pluck(members, cluster).map(colourOf) : colourOf(label), size: points.length > 1000 ? 4.5 : 7, opacity: 0.7 },
    ...hovering(members.map((point) => [name(point[cluster]), ...axes.map((axis) => `${axis} ${asText(point[axis], "number")}`)].join("\n"))),
  }));
  const showlegend = clusters.length <= PALETTE.length + 1;
  return { traces, layout: { height: 400, showlegend, xaxis: { title: x }, yaxis: { title: y } } };
};

drawings.profiles = ({ profile, width }) => {
  const columns = distinct(pluck(profile, "column_name")), clusters = [...groupBy(profile, (cell) => cell.cluster).values()];
  const grid = (value) => clusters.map((cells) => cells.map(value));
  const room = (width - 170) / columns.length;
  const trace = {
    type: "heatmap",
    z: grid((cell) => cell.difference),
    text: grid((cell) => asText(cell.mean, "number")),
    texttemplate: room > 36 ? "%{text}" : "",
    textfont: { size: 12, color: theme("ink") },
    zmin: -2.5,
    zmax: 2.5,
    colorscale: [[0, "#6f93e8"], [0.5, theme("faint")], [1, "#ec7f62"]],
    colorbar: { thickness: 8, len: 0.8, outlinewidth: 0, xpad: 4, tickvals: [-2, 0, 2], ticktext: ["−2σ", "mean", "+2σ"] },
    xgap: 3,
    ygap: 3,
    ...hovering(grid((cell) => `${cell.column_name}\n${number(cell.mean)} ± ${number(cell.deviation)}, against ${number(cell.overall_mean)} overall`)),
  };
  const names = clusters.map(([cell]) => `cluster ${cell.cluster} (${grouped.format(cell.size)})`);
  const xaxis = namedAxis(columns.map((name) => shortened(name, 22)), { side: "top" });
  return { traces: [trace], layout: { height: 400, xaxis, yaxis: namedAxis(names, { autorange: "reversed" }) } };
};

drawings.confusion = ({ metrics: [model] }) => {
  const counts = [[model.true_positives, model.false_negatives], [model.false_positives, model.true_negatives]];
  const names = [["found", "missed"], ["false alarms", "rightly passed over"]];
  const trace = {
    type: "heatmap",
    z: counts.map((row) => row.map((count) => count / (row[0] + row[1]))),
    text: counts.map((row, i) => row.map((count, j) => `${grouped.format(count)}\n${names[i][j]}`)),
    texttemplate: "%{text}",
    textfont: { size: 13, color: theme("ink") },
    zmin: 0,
    zmax: 1,
    colorscale: [[0, theme("faint")], [1, "#6f93e8"]],
    showscale: false,
    xgap: 3,
    ygap: 3,
    hoverinfo: "skip",
  };
  const classes = ["positive", "negative"];
  const layout = { xaxis: namedAxis(classes, { title: "predicted", side: "top" }), yaxis: namedAxis(classes, { title: "actual", autorange: "reversed" }) };
  return { traces: [trace], layout, note: "Shaded by the share of each actual class." };
};

drawings.precisionRecall = ({ curve, metrics }) => {
  const describe = (point) => `recall ${asText(point.recall, "share")} · precision ${asText(point.precision, "share")}`;
  const points = curve.length ? [{ ...curve[0], recall: 0 }, ...curve] : [];
  const line = {
    x: pluck(points, "recall"),
    y: pluck(points, "precision"),
    mode: "lines",
    line: { color: PALETTE[0], width: 2, shape: "vh" },
    fill: "tozeroy",
    fillcolor: `${PALETTE[0]}1c`,
    showlegend: false,
    ...hovering(points.map((point) => `threshold ${number(point.threshold)}\n${describe(point)}`)),
  };
  const marks = metrics.map((model, place) => ({
    name: model.model,
    x: [model.recall],
    y: [model.precision],
    mode: "markers",
    cliponaxis: false,
    marker: { color: colourOf(place), size: 12, line: { color: theme("card"), width: 2 } },
    ...hovering([`${model.model}\n${describe(model)}`]),
  }));
  const { prevalence } = metrics[0];
  const chance = { name: "no skill", x: [0, 1], y: [prevalence, prevalence], mode: "lines", hoverinfo: "skip", line: { color: theme("soft"), width: 1, dash: "dot" } };
  const axis = (title) => ({ title, range: [0, 1.02], tickformat: ".0%" });
  return { traces: [line, ...marks, chance], layout: { showlegend: true, xaxis: axis("recall"), yaxis: axis("precision") } };
};
