// Clusters, and rare classes.

drawings.clusterScatter = ({ points, cluster, axes, subspace, pick }) => {
  if (subspace) {
    const chosen = pick(
      "subspace",
      distinct(pluck(points, subspace))
        .filter(Boolean)
        .sort((a, b) => b.length - a.length),
    );
    points = points.filter((point) => point[cluster] < 0 || point[subspace] === chosen);
  }
  const x = pick("x", axes),
    y = axes.length > 1 ? pick("y", axes, 1) : cluster;
  const clusters = [...groupBy(points, (point) => point[cluster])].sort(([a], [b]) => a - b);
  const groups = clusters.length > 40 ? [[null, points]] : clusters; // a trace each would be slow
  const name = (label) => (label < 0 ? "noise" : `cluster ${label}`);
  const traces = groups.map(([label, members]) => ({
    name: label < 0 ? "noise" : String(label),
    x: pluck(members, x).map(Number),
    y: pluck(members, y).map(Number),
    mode: "markers",
    marker: {
      color: label === null ? pluck(members, cluster).map(colourOf) : colourOf(label),
      size: points.length > 1000 ? 4.5 : 7,
      opacity: 0.7,
    },
    ...hovering(
      members.map((point) =>
        [name(point[cluster]), ...axes.map((axis) => `${axis} ${asText(point[axis], "number")}`)].join("\n"),
      ),
    ),
  }));
  const showlegend = clusters.length <= PALETTE.length + 1;
  return {
    traces,
    layout: { height: 400, showlegend, xaxis: { title: x }, yaxis: { title: y, dtick: y === cluster ? 1 : undefined } },
  };
};

drawings.profiles = ({ profile, width }) => {
  const columns = distinct(pluck(profile, "column_name")),
    clusters = [...groupBy(profile, (cell) => cell.cluster).values()];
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
    colorscale: [
      [0, "#6f93e8"],
      [0.5, theme("faint")],
      [1, "#ec7f62"],
    ],
    colorbar: {
      thickness: 8,
      len: 0.8,
      outlinewidth: 0,
      xpad: 4,
      tickvals: [-2, 0, 2],
      ticktext: ["−2σ", "mean", "+2σ"],
    },
    xgap: 3,
    ygap: 3,
    ...hovering(
      grid(
        (cell) =>
          `${cell.column_name}\n${number(cell.mean)} ± ${number(cell.deviation)}, against ${number(cell.overall_mean)} overall`,
      ),
    ),
  };
  const names = clusters.map(([cell]) => `cluster ${cell.cluster} (${grouped.format(cell.size)})`);
  const xaxis = namedAxis(
    columns.map((name) => shortened(name, 22)),
    { side: "top" },
  );
  return { traces: [trace], layout: { height: 400, xaxis, yaxis: namedAxis(names, { autorange: "reversed" }) } };
};

drawings.confusion = ({ metrics: [model] }) => {
  const counts = [
    [model.true_positives, model.false_negatives],
    [model.false_positives, model.true_negatives],
  ];
  const names = [
    ["found", "missed"],
    ["false alarms", "rightly passed over"],
  ];
  const trace = {
    type: "heatmap",
    z: counts.map((row) => row.map((count) => count / (row[0] + row[1]))),
    text: counts.map((row, i) => row.map((count, j) => `${grouped.format(count)}\n${names[i][j]}`)),
    texttemplate: "%{text}",
    textfont: { size: 13, color: theme("ink") },
    zmin: 0,
    zmax: 1,
    colorscale: [
      [0, theme("faint")],
      [1, "#6f93e8"],
    ],
    showscale: false,
    xgap: 3,
    ygap: 3,
    hoverinfo: "skip",
  };
  const classes = ["positive", "negative"];
  const layout = {
    xaxis: namedAxis(classes, { title: "predicted", side: "top" }),
    yaxis: namedAxis(classes, { title: "actual", autorange: "reversed" }),
  };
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
  const chance = {
    name: "no skill",
    x: [0, 1],
    y: [prevalence, prevalence],
    mode: "lines",
    hoverinfo: "skip",
    line: { color: theme("soft"), width: 1, dash: "dot" },
  };
  const axis = (title) => ({ title, range: [0, 1.02], tickformat: ".0%" });
  return {
    traces: [line, ...marks, chance],
    layout: { showlegend: true, xaxis: axis("recall"), yaxis: axis("precision") },
  };
};
