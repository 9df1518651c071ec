// Draws the edges between the boxes of the star and of the lineage, wherever the browser has put those.

class Diagram {
  constructor(host, edges) {
    this.board = host.querySelector(".board");
    this.boxes = new Map([...host.querySelectorAll(".box, .lane")].map((box) => [box.dataset.key, box]));
    this.edges = edges.map(([from, to]) => ({
      from,
      to,
      path: document.createElementNS("http://www.w3.org/2000/svg", "path"),
    }));
    host.querySelector("svg").append(...pluck(this.edges, "path"));
    for (const [key, box] of this.boxes) {
      box.onmouseenter = box.onfocus = () => this.follow(key);
      box.onmouseleave = box.onblur = () => this.follow(null);
    }
    new ResizeObserver(() => this.route()).observe(this.board);
  }

  route() {
    for (const { from, to, path } of this.edges) {
      const [a, b] = [this.boxes.get(from), this.boxes.get(to)];
      const [leaving, entering] = [a.offsetLeft <= b.offsetLeft, a.offsetLeft >= b.offsetLeft]; // on the right?
      const port = (box, right) => [
        box.offsetLeft + (right ? box.offsetWidth : 0),
        box.offsetTop + box.offsetHeight / 2,
      ];
      const [[x1, y1], [x2, y2]] = [port(a, leaving), port(b, entering)];
      const bend = Math.max(Math.abs(x2 - x1) / 2, x1 === x2 ? 24 : 0);
      const onward = b.matches(".lane") ? ` h${b.offsetWidth}` : "";
      path.setAttribute(
        "d",
        `M${x1},${y1} C${x1 + (leaving ? bend : -bend)},${y1} ${x2 + (entering ? bend : -bend)},${y2} ${x2},${y2}${onward}`,
      );
    }
  }

  /** Lights up all that leads to a box, and all that it leads to. */
  follow(key) {
    const reach = (near, far) => {
      const found = new Set([key]);
      for (const each of found) for (const edge of this.edges) if (edge[near] === each) found.add(edge[far]);
      return found;
    };
    const [after, before] = [reach("from", "to"), reach("to", "from")];
    this.board.classList.toggle("following", key !== null);
    for (const [each, box] of this.boxes) box.classList.toggle("lit", after.has(each) || before.has(each));
    for (const { from, to, path } of this.edges) path.classList.toggle("lit", after.has(from) || before.has(to));
  }
}
