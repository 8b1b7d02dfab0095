// The tree folds, zooms, and lights up paths. Every node is a group in the SVG, in the place that treegui gave it.

const GAP = 8; // Pixels between the cards of a folded tree.
const SMALLEST_LEGIBLE = 0.75; // At first, a tree that would be smaller than this scrolls instead.
const LARGEST_FIT = 1.15;
const ZOOM_STEP = 1.25;
const MOST_STEPS = 40;

class TreeView {
  constructor(figure) {
    this.frame = figure.querySelector(".frame");
    this.svg = figure.querySelector("svg");
    this.width = this.svg.viewBox.baseVal.width;
    this.height = this.fullHeight = this.svg.viewBox.baseVal.height;
    this.nodes = new Map();
    for (const group of this.svg.querySelectorAll(".node")) this.add(group);
    for (const node of [...this.nodes.values()].reverse()) {
      node.low = Math.min(node.top, ...node.children.map((child) => child.low));
      node.high = Math.max(node.top + node.height, ...node.children.map((child) => child.high));
    }
    const actions = {
      in: () => this.zoom(this.scale * ZOOM_STEP),
      out: () => this.zoom(this.scale / ZOOM_STEP),
      fit: () => this.fit(0),
      fold: () => this.foldAll(true),
      unfold: () => this.foldAll(false),
    };
    for (const button of figure.querySelectorAll("[data-action]")) button.onclick = actions[button.dataset.action];
    this.frame.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    this.frame.addEventListener("pointermove", (event) => {
      if (event.buttons === 1 && event.pointerType === "mouse") this.frame.scrollBy(-event.movementX, -event.movementY);
    });
    this.fit(SMALLEST_LEGIBLE);
  }

  add(group) {
    const { y, height } = group.querySelector(".card").getBBox();
    const id = Number(group.dataset.node);
    const branch = this.svg.querySelector(`#branch-${id}`);
    const parent = branch && this.nodes.get(Number(group.dataset.parent));
    const node = { group, branch, parent, top: y, height, children: [] };
    node.points = branch ? Array.from(branch.points, ({ x, y }) => [x, y]) : [];
    node.toggle = group.querySelector(".toggle");
    this.nodes.set(id, node);
    node.parent?.children.push(node);
    if (node.toggle) {
      node.toggle.onclick = () => this.fold(node, !node.isFolded);
      node.toggle.onkeydown = (event) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        node.toggle.onclick();
      };
    }
  }

  onWheel(event) {
    if (!event.ctrlKey && !event.metaKey) return; // A pinch on a touchpad comes with Ctrl too.
    event.preventDefault();
    this.zoom(this.scale * ZOOM_STEP ** -Math.max(-1, Math.min(1, event.deltaY / 50)));
  }

  fit(smallest) {
    this.zoom(Math.max(Math.min((this.frame.clientWidth - 1) / this.width, LARGEST_FIT), smallest));
  }

  zoom(scale) {
    const before = this.scale ?? scale;
    const { scrollLeft, scrollTop } = this.frame;
    this.scale = Math.max(0.05, Math.min(scale, 4));
    this.svg.setAttribute("viewBox", `0 0 ${this.width} ${this.height}`);
    Object.assign(this.svg.style, { minWidth: 0, maxWidth: "none", width: `${this.width * this.scale}px` });
    this.frame.scrollTo((scrollLeft * this.scale) / before, (scrollTop * this.scale) / before);
  }

  fold(node, isFolded) {
    node.isFolded = isFolded;
    this.arrange();
  }

  foldAll(isFolded) {
    for (const node of this.nodes.values()) node.isFolded = isFolded && Boolean(node.toggle && node.parent);
    this.arrange();
  }

  // A branch with nothing folded in it moves as a whole. Any other is stacked again, around its own card.
  arrange() {
    const parentsFirst = [...this.nodes.values()];
    for (const node of [...parentsFirst].reverse()) {
      node.isWhole = !node.isFolded && node.children.every((child) => child.isWhole);
      node.stack = node.isFolded ? 0 : sum(node.children.map((child) => child.room + GAP)) - GAP;
      node.room = node.isWhole ? node.high - node.low : Math.max(node.height, node.stack);
    }
    let saved = 0; // By folding, in the trees above.
    for (const node of parentsFirst) {
      const { parent } = node;
      if (!parent) {
        node.start = node.low - saved;
        saved += node.high - node.low - node.room;
      }
      node.isHidden = Boolean(parent && (parent.isHidden || parent.isFolded));
      if (parent?.isWhole) node.shift = parent.shift;
      else node.shift = node.isWhole ? node.start - node.low : node.start + (node.room - node.height) / 2 - node.top;
      let start = node.start + (node.room - node.stack) / 2;
      for (const child of [...node.children].sort((first, second) => first.top - second.top)) {
        child.start = start;
        start += child.room + GAP;
      }
      this.place(node);
    }
    this.height = this.fullHeight - saved;
    this.zoom(this.scale);
  }

  place(node) {
    for (const part of [node.group, node.branch]) part?.classList.toggle("hidden", node.isHidden);
    node.group.classList.toggle("folded", Boolean(node.isFolded));
    node.toggle?.setAttribute("aria-expanded", !node.isFolded);
    if (node.isHidden) return;
    node.group.setAttribute("transform", `translate(0 ${node.shift})`);
    const moved = node.points.map(([x, y], place) => `${x},${y + (place < 2 ? node.parent : node).shift}`);
    node.branch?.setAttribute("points", moved.join(" "));
  }

  clear() {
    this.light([]);
  }

  // Lights up a case's path, as far as the tree is drawn, and gives its steps.
  show({ walks }) {
    const path = [this.nodes.get(0)];
    for (const branch of walks[MODEL.drawn].branches) path.push(path.at(-1)?.children[branch]);
    const drawn = path.filter(Boolean);
    this.light([drawn.at(-1)]);
    const steps = drawn.slice(1, MOST_STEPS + 1).map(({ group: { dataset } }) => ({ step: dataset.step, figure: dataset.figure ?? "" }));
    return { steps, reasons: [] };
  }

  // Lights up the way to each of these nodes, and unfolds it.
  light(ends) {
    for (const part of this.svg.querySelectorAll(".lit")) part.classList.remove("lit");
    for (const end of ends) {
      for (let node = end; node; node = node.parent) {
        if (node !== end && node.isFolded) this.fold(node, false);
        node.group.classList.add("lit");
        node.branch?.classList.add("lit");
        node.branch?.parentNode.append(node.branch); // On top of the branches that share its trunk.
      }
    }
    if (ends.length === 1) this.reveal(ends[0]);
  }

  reveal(node) {
    const card = node.group.querySelector(".card").getBoundingClientRect();
    const frame = this.frame.getBoundingClientRect();
    if (card.top < frame.top || card.bottom > frame.bottom) this.frame.scrollBy(0, card.top - frame.top - frame.height / 2);
    if (card.left < frame.left || card.left > frame.right) this.frame.scrollBy(card.left - frame.left - 2 * GAP, 0);
  }
}
