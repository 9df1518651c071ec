// Where the nodes of a network go, in pixels. Plotly has no layout for that.

/**
 * Gives each node an `x` and a `y` within a box. Linked nodes keep their distance in hops (stress majorization),
 * and the parts that are not linked to each other go side by side. The same graph always gets the same picture.
 */
function arrange(nodes, links, width, height) {
  const parts = connectedParts(nodes, links)
    .map(relax)
    .sort((a, b) => b.height - a.height);
  const shelve = (limit) => {
    let [x, y, shelf] = [0, 0, []];
    const shelves = [shelf];
    for (const part of parts) {
      if (x && x + part.width > limit) {
        [x, y, shelf] = [0, y + shelf[0].part.height, []];
        shelves.push(shelf);
      }
      shelf.push({ part, x, y });
      x += part.width;
    }
    const [across, down] = [Math.max(...shelves.flat().map((at) => at.x + at.part.width)), y + shelf[0].part.height];
    return { shelves, across, down, scale: Math.min(width / across, height / down) };
  };
  if (!parts.length) return;
  const total = parts.reduce((sum, part) => sum + part.width, 0);
  const tries = Array.from({ length: 20 }, (_, step) => shelve((total * (step + 1)) / 20 + 1e-6));
  const { shelves, across, down } = tries.reduce((best, each) => (each.scale > best.scale ? each : best));
  for (const shelf of shelves) {
    const slack = (across - shelf.at(-1).x - shelf.at(-1).part.width) / (shelf.length + 1);
    for (const [place, { part, x, y }] of shelf.entries()) {
      for (const node of part.nodes) {
        node.x = ((x + slack * (place + 1) + node.x) / across) * width;
        node.y = ((y + (shelf[0].part.height - part.height) / 2 + node.y) / down) * height;
      }
    }
  }
}

/** Each part as its nodes and the shortest distances between them. A link is 1 long unless it says otherwise. */
function connectedParts(nodes, links) {
  const far = nodes.map((_, i) => nodes.map((_, j) => (i === j ? 0 : Infinity)));
  for (const { from, to, length = 1 } of links) {
    const [i, j] = [nodes.indexOf(from), nodes.indexOf(to)];
    far[i][j] = far[j][i] = Math.min(far[i][j], length);
  }
  for (const via of far.keys())
    for (const row of far) for (let j = 0; j < row.length; j++) row[j] = Math.min(row[j], row[via] + far[via][j]);
  const parts = groupBy([...far.keys()], (i) => far[i].findIndex(Number.isFinite)).values();
  return [...parts].map((places) => ({
    nodes: places.map((i) => nodes[i]),
    far: places.map((i) => places.map((j) => far[i][j])),
  }));
}

function relax({ nodes, far }) {
  const GOLDEN_ANGLE = 2.39996,
    ROUNDS = 60,
    BORDER = 0.6;
  nodes.forEach((node, i) =>
    Object.assign(node, { x: Math.sqrt(i) * Math.cos(i * GOLDEN_ANGLE), y: Math.sqrt(i) * Math.sin(i * GOLDEN_ANGLE) }),
  );
  const pairs = nodes.flatMap((a, i) =>
    nodes.slice(0, i).map((b, j) => ({ a, b, wanted: far[i][j], turn: Math.sin(i * 127.1 + j * 311.7) })),
  );
  pairs.sort((a, b) => a.turn - b.turn); // a shuffle
  const boldest = Math.max(...far.flat(), 1) ** 2;
  for (let round = 0; round < ROUNDS; round++) {
    const step = boldest * (0.02 / boldest) ** (round / (ROUNDS - 1));
    for (const { a, b, wanted } of pairs) {
      const [dx, dy] = [a.x - b.x, a.y - b.y],
        apart = Math.hypot(dx, dy) || 1e-6;
      const share = (Math.min(step / wanted ** 2, 1) * (apart - wanted)) / apart / 2;
      [a.x, a.y, b.x, b.y] = [a.x - dx * share, a.y - dy * share, b.x + dx * share, b.y + dy * share];
    }
  }
  const [xs, ys] = [pluck(nodes, "x"), pluck(nodes, "y")],
    [left, top] = [Math.min(...xs) - BORDER, Math.min(...ys) - BORDER];
  for (const node of nodes) [node.x, node.y] = [node.x - left, node.y - top];
  return { nodes, width: Math.max(...xs) - left + BORDER, height: Math.max(...ys) - top + BORDER };
}
