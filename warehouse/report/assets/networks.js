// Networks of rules, communities, paths and subgraphs.

/** Names as many nodes as have room, in their order, each on a side where it covers nothing. */
function nameTrace(nodes, width, height) {
  const taken = nodes.map(({ x, y, size }) => [x - size / 2, y - size / 2, x + size / 2, y + size / 2]);
  const named = nodes
    .filter((node) => node.name)
    .flatMap(({ x, y, size, name }) => {
      const text = shortened(name, 22),
        [w, h, gap] = [text.length * 6, 12, size / 2 + 2];
      const corners = [
        [x - w / 2, y - gap - h],
        [x - w / 2, y + gap],
        [x + gap, y - h / 2],
        [x - gap - w, y - h / 2],
      ];
      corners.push(
        ...[y - gap - h, y + gap].flatMap((top) => [
          [x - gap, top],
          [x + gap - w, top],
        ]),
      );
      const box = corners
        .map(([left, top]) => [left, top, left + w, top + h])
        .find(
          ([left, top, right, bottom]) =>
            left >= 0 &&
            top >= 0 &&
            right <= width &&
            bottom <= height &&
            taken.every((other) => right <= other[0] || left >= other[2] || bottom <= other[1] || top >= other[3]),
        );
      if (box) taken.push(box);
      return box ? [{ x: box[0] + w / 2, y: box[1] + h / 2, text }] : [];
    });
  const textfont = { size: 11, color: theme("ink"), shadow: `0 0 2px ${theme("card")}, 0 0 3px ${theme("card")}` };
  return {
    x: pluck(named, "x"),
    y: pluck(named, "y"),
    text: pluck(named, "text"),
    mode: "text",
    textfont,
    hoverinfo: "skip",
    showlegend: false,
  };
}

function linkTrace(links, color, arrows) {
  const ends = links.flatMap(({ from, to }) => {
    const short = arrows ? (to.size / 2 + 1) / (Math.hypot(to.x - from.x, to.y - from.y) || 1) : 0;
    return [
      { x: from.x, y: from.y, size: 0 },
      { x: to.x - (to.x - from.x) * short, y: to.y - (to.y - from.y) * short, size: 8 },
      { x: null, y: null, size: 0 },
    ];
  });
  const marker = {
    symbol: "arrow",
    angleref: "previous",
    size: pluck(ends, "size"),
    color,
    opacity: 1,
    line: { width: 0 },
  };
  return {
    x: pluck(ends, "x"),
    y: pluck(ends, "y"),
    mode: arrows ? "lines+markers" : "lines",
    marker,
    line: { color, width: 1 },
    hoverinfo: "skip",
    showlegend: false,
  };
}

function nodeTrace(nodes, marker) {
  const style = { size: pluck(nodes, "size"), opacity: 1, line: { color: theme("card"), width: 1 }, ...marker };
  return {
    x: pluck(nodes, "x"),
    y: pluck(nodes, "y"),
    mode: "markers",
    marker: style,
    ...hovering(nodes.map((node) => node.about ?? node.name)),
  };
}

function canvas(width, height) {
  const margin = { l: 0, r: 0, t: 0, b: 0 };
  return {
    height,
    margin,
    xaxis: { visible: false, range: [0, width] },
    yaxis: { visible: false, range: [height, 0] },
  };
}

/** Gives the node of a name, making it the first time. */
function nodeMaker(size) {
  const nodes = new Map();
  return [nodes, (name) => nodes.get(name) ?? nodes.set(name, { name: asText(name), size }).get(name)];
}

drawings.ruleNetwork = ({ rows, kinds, width }) => {
  const [items, item] = nodeMaker(8),
    rules = [],
    links = [],
    height = 420;
  for (const rule of rows) {
    if (rules.length >= (width < 450 ? 12 : 24) || links.length > 70) break;
    const node = { about: describeRule(rule, kinds), rule };
    links.push(...rule.antecedent.flat().map((name) => ({ from: item(name), to: node })));
    links.push(...rule.consequent.map((name) => ({ from: node, to: item(name) })));
    rules.push(node);
  }
  const most = Math.max(...rules.map(({ rule }) => rule.support)) || 1,
    nodes = [...items.values(), ...rules];
  for (const node of rules) node.size = 7 + 9 * Math.sqrt(node.rule.support / most);
  arrange(nodes, links, width, height);
  return {
    traces: [
      linkTrace(links, theme("edge"), true),
      nodeTrace(rules, { ...byLift(rows, false), color: rules.map(({ rule }) => rule.lift) }),
      nodeTrace([...items.values()], { color: theme("ink"), symbol: "square" }),
      nameTrace(nodes, width, height),
    ],
    layout: canvas(width, height),
    note: `${firstOf(rules, rows, "rules")} Arrows lead from items to a rule, and on to what follows. Size is support.`.trim(),
  };
};

drawings.communityNetwork = ({ ties, width }) => {
  const [nodes, node] = nodeMaker(8),
    height = 520;
  for (const { source, community, strength } of ties) {
    const size = 6 + (width < 450 || ties.length > 300 ? 7 : 15) * Math.sqrt(strength / (ties[0].strength || 1));
    Object.assign(node(source), {
      community,
      size,
      about: `${source}\ncommunity ${community} · weight ${number(strength)}`,
    });
  }
  const links = ties
    .filter((tie) => tie.target !== null)
    .map((tie) => ({ from: node(tie.source), to: node(tie.target) }));
  for (const link of links) link.length = link.from.community === link.to.community ? 1 : 2.2;
  const all = [...nodes.values()],
    communities = [...groupBy(all, (each) => each.community)];
  // Unseen links keep together the members of a community whose own ties are not drawn.
  const bonds = communities.flatMap(([, members]) => members.map((to) => ({ from: members[0], to, length: 2.2 })));
  arrange(all, [...links, ...bonds], width, height);
  const within = (community) =>
    links.filter(({ from, to }) => from.community === community && to.community === community);
  return {
    traces: [
      linkTrace(
        links.filter((link) => link.length > 1),
        `${theme("edge")}66`,
      ),
      ...communities.map(([community]) => linkTrace(within(community), `${colourOf(community)}66`)),
      nodeTrace(all, { color: pluck(all, "community").map(colourOf) }),
      nameTrace(all, width, height),
    ],
    layout: canvas(width, height),
  };
};

drawings.pathNetwork = ({ rows, width }) => {
  const [nodes, node] = nodeMaker(11),
    shown = [],
    links = [],
    height = 420;
  for (const row of rows) {
    if (shown.length >= 40 || nodes.size > 80) break;
    links.push(...row.path.slice(1).map((name, place) => ({ from: node(row.path[place]), to: node(name) })));
    shown.push(row);
  }
  const all = [...nodes.values()],
    starts = new Set(shown.map((row) => row.path[0]));
  arrange(all, links, width, height);
  const color = all.map(({ name }) => colourOf(starts.has(name) ? 1 : 0));
  return {
    traces: [linkTrace(links, theme("edge"), true), nodeTrace(all, { color }), nameTrace(all, width, height)],
    layout: canvas(width, height),
    note: `${firstOf(shown, rows, "paths")} Starts are orange.`.trim(),
  };
};

drawings.subgraphs = ({ rows, width, directed, most }) => {
  const across = Math.max(Math.floor(width / 250), 2),
    shown = rows.slice(0, Math.min(most, across * 3));
  const [cell, tall] = [width / across, 160],
    height = Math.max(Math.ceil(shown.length / across), 1) * tall;
  const labels = distinct(shown.flatMap((row) => row.nodes)),
    nodes = [],
    links = [],
    annotations = [],
    shapes = [];
  for (const [place, row] of shown.entries()) {
    const [left, top] = [(place % across) * cell, Math.floor(place / across) * tall];
    const own = row.nodes.map((name) => ({ name, size: 13, about: asText(name) }));
    const edges = row.edges.map(([from, to, name]) => ({ from: own[from - 1], to: own[to - 1], name }));
    arrange(own, edges, cell - 20, tall - 30);
    for (const node of own) [node.x, node.y] = [node.x + left + 10, node.y + top + 26];
    const say = (x, y, text, more) => annotations.push({ x, y, text, showarrow: false, ...more });
    say(left + 14, top + 18, `${grouped.format(row.count)} · ${asText(row.support, "share")}`, { xanchor: "left" });
    for (const { from, to, name } of edges)
      if (name) say((from.x + to.x) / 2, (from.y + to.y) / 2, shortened(name, 14), { bgcolor: theme("card") });
    shapes.push({
      type: "rect",
      x0: left + 4,
      x1: left + cell - 4,
      y0: top + 4,
      y1: top + tall - 4,
      line: { color: theme("line"), width: 1 },
      layer: "below",
    });
    nodes.push(...own);
    links.push(...edges);
  }
  const color = nodes.map(({ name }) => colourOf(labels.indexOf(name)));
  return {
    traces: [linkTrace(links, theme("soft"), directed), nodeTrace(nodes, { color }), nameTrace(nodes, width, height)],
    layout: { ...canvas(width, height), annotations, shapes, dragmode: false },
    note: `${firstOf(shown, rows, "patterns")} Each has its count and support.`.trim(),
  };
};
