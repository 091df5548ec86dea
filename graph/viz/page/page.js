"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

function shape(parent, tag, attributes) {
  const element = parent.appendChild(document.createElementNS(parent.namespaceURI, tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

function onActivate(element, action) {
  element.setAttribute("tabindex", 0);
  element.setAttribute("role", "button");
  element.addEventListener("click", (event) => { event.stopPropagation(); action(); });
  element.addEventListener("keydown", (event) => { if (event.key === "Enter" || event.key === " ") action(); });
}

// Camera pans and zooms a picture.
class Camera {
  constructor(svg) {
    this.svg = svg;
    this.set(0, 0, 1);
    svg.addEventListener("wheel", (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      this.zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.0015)), event.clientX, event.clientY);
    }, { passive: false });

    const pointers = new Map();
    let travel = 0;
    svg.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      pointers.set(event.pointerId, event);
      travel = 0;
    });
    addEventListener("pointermove", (event) => {
      const last = pointers.get(event.pointerId);
      if (!last) return;
      pointers.set(event.pointerId, event);
      const dx = event.clientX - last.clientX, dy = event.clientY - last.clientY;
      travel += Math.hypot(dx, dy);
      const other = [...pointers.values()].find((pointer) => pointer !== event);
      if (!other) return this.pan(dx, dy);
      const span = (pointer) => Math.hypot(pointer.clientX - other.clientX, pointer.clientY - other.clientY) || 1;
      this.zoom(span(event) / span(last), other.clientX, other.clientY);
    });
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, (event) => pointers.delete(event.pointerId));
    // The end of a drag is not a click.
    svg.addEventListener("click", (event) => { if (travel > 4) event.stopPropagation(); travel = 0; }, true);
  }

  set(x, y, scale) {
    Object.assign(this, { x, y, scale, moved: true });
    this.svg.firstElementChild.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
  }

  pan(dx, dy) { this.set(this.x + dx, this.y + dy, this.scale); }

  // zoom keeps a point of the window still: by default the picture's middle.
  zoom(factor, clientX, clientY) {
    const room = this.svg.getBoundingClientRect();
    const x = clientX === undefined ? room.width / 2 : clientX - room.left;
    const y = clientY === undefined ? room.height / 2 : clientY - room.top;
    const scale = Math.min(8, Math.max(0.01, this.scale * factor));
    this.set(x - (x - this.x) * scale / this.scale, y - (y - this.y) * scale / this.scale, scale);
  }

  // fit shows everything or, where that would be smaller than legible, the top.
  fit(w, h, legible = 0) {
    const room = this.svg.getBoundingClientRect(), margin = 12;
    const across = (room.width - 2 * margin) / w;
    let scale = Math.min(1.4, across, (room.height - 2 * margin) / h);
    if (scale < legible) scale = Math.min(1, across);
    this.set((room.width - w * scale) / 2, Math.max(margin, (room.height - h * scale) / 2), scale);
    this.moved = false;
  }

  reveal(element) {
    const room = this.svg.getBoundingClientRect(), box = element.getBoundingClientRect();
    if (box.left >= room.left && box.right <= room.right && box.top >= room.top && box.bottom <= room.bottom) return;
    this.pan((room.left + room.right - box.left - box.right) / 2, (room.top + room.bottom - box.top - box.bottom) / 2);
  }
}

// View is one picture. Bands of groups lie below one another and other groups' edges pass
// outside them, so folding a band only takes a range of heights out of the picture.
class View {
  constructor(name, { Subtitle, W, H, Groups, Nodes, Edges }) {
    Object.assign(this, { subtitle: Subtitle, w: W, h: H, groups: Groups, nodes: Nodes, edges: Edges, section: byId(name) });
    this.svg = this.section.querySelector(".picture");
    this.camera = new Camera(this.svg);
    for (const [selector, list] of [[".group", Groups], [".node", Nodes], [".edge", Edges]]) {
      this.svg.querySelectorAll(selector).forEach((element, i) => { list[i].element = element; });
    }
    this.frames = Groups.filter((group) => group.Frame.W > 0);
    this.bands = this.frames.filter((group, i) => group.Frame.Y !== this.frames[i - 1]?.Frame.Y);
    for (const group of this.frames) this.makeFoldable(group);
    Nodes.forEach((node, i) => onActivate(node.element, () => this.select(i)));
    this.svg.addEventListener("click", () => this.select(-1));
  }

  makeFoldable(group) {
    const { X, Y, W } = group.Frame, middle = Y + data.FoldedHeight / 2;
    group.sign = shape(group.element, "path", { fill: "#535e6b", transform: `translate(${X + 13} ${middle})` });
    shape(group.element, "text", { class: "summary", x: X + W - 12, y: middle + 4, "text-anchor": "end", "font-size": 11, fill: "#535e6b" })
      .textContent = group.Summary;
    this.setFolded(group, false);
    onActivate(group.element, () => this.fold([group], !group.folded));
  }

  setFolded(group, folded) {
    group.folded = folded;
    group.element.classList.toggle("folded", folded);
    group.element.setAttribute("aria-expanded", !folded);
    group.element.querySelector("rect").setAttribute("height", folded ? data.FoldedHeight : group.Frame.H);
    group.sign.setAttribute("d", folded ? "M-2 -4L4 0L-2 4Z" : "M-4 -2L4 -2L0 4Z");
  }

  // rise is how far the folds above a height have lifted it.
  rise(y) {
    return this.bands.reduce((sum, { folded, Frame }) => sum + (folded && Frame.Y + Frame.H <= y ? Frame.H - data.FoldedHeight : 0), 0);
  }

  fold(groups, folded) {
    this.select(-1);
    for (const group of this.frames) {
      if (groups.some(({ Frame }) => Frame.Y === group.Frame.Y)) this.setFolded(group, folded);
    }
    const lift = (element, y) => element.setAttribute("transform", `translate(0 ${-this.rise(y)})`);
    for (const group of this.frames) lift(group.element, group.Frame.Y);
    for (const node of this.nodes) {
      node.element.classList.toggle("gone", Boolean(this.groups[node.Group].folded));
      lift(node.element, node.Box.Y);
    }
    for (const edge of this.edges) this.reroute(edge);
    updateControls();
  }

  // reroute cuts an edge short at the frame of a folded group.
  reroute(edge) {
    const [from, to] = [edge.From, edge.To].map((i) => this.groups[this.nodes[i].Group]);
    const inside = from === to && Boolean(from.folded);
    edge.element.classList.toggle("gone", inside);
    if (inside) return;
    const down = edge.Points[0].Y < edge.Points.at(-1).Y;
    const border = (group, lower) => group.Frame.Y + (lower ? group.Frame.H : 0);
    const cut = (points, y, kept) => {
      const rest = points.filter((point) => kept(point.Y - y));
      return [{ X: rest[0].X, Y: y }, ...rest];
    };
    let points = edge.Points;
    if (from.folded) points = cut(points, border(from, down), (dy) => down ? dy > 0 : dy < 0);
    if (to.folded) points = cut([...points].reverse(), border(to, !down), (dy) => down ? dy < 0 : dy > 0).reverse();
    points = points.map(({ X, Y }) => ({ x: X, y: Y - this.rise(Y) }));

    const bends = points.slice(1).map(({ x, y }, i) => {
      const middle = (points[i].y + y) / 2;
      return `C${points[i].x} ${middle} ${x} ${middle} ${x} ${y}`;
    });
    edge.element.querySelector("path").setAttribute("d", `M${points[0].x} ${points[0].y}${bends.join("")}`);
    const { x, y } = points.at(-1), base = y + (down ? -7 : 7);
    edge.element.querySelector("polygon").setAttribute("points", `${x},${y} ${x - 3},${base} ${x + 3},${base}`);
  }

  fit(legible) { this.camera.fit(this.w, this.h - this.rise(this.h), legible); }

  // select shows a node's details and dims all but its neighbours; -1 undoes that.
  select(index) {
    const near = new Set([index]), links = { reads: new Set(), "read by": new Set(), "tied to": new Set() };
    for (const { From, To, Tie, element } of this.edges) {
      if (!element.classList.toggle("near", From === index || To === index)) continue;
      const other = From === index ? To : From;
      near.add(other);
      links[Tie ? "tied to" : To === index ? "reads" : "read by"].add(other);
    }
    this.nodes.forEach(({ element }, i) => {
      element.classList.toggle("near", near.has(i));
      element.classList.toggle("selected", i === index);
    });
    this.svg.classList.toggle("selecting", index >= 0);
    byId("details").hidden = index < 0;
    if (index >= 0) this.showDetails(this.nodes[index], links);
  }

  showDetails(node, links) {
    const list = byId("details").querySelector("dl");
    const add = (parent, tag, textContent) => parent.appendChild(Object.assign(document.createElement(tag), { textContent }));
    byId("details").querySelector("h2").textContent = node.Title;
    list.replaceChildren();
    const rows = [...node.Details];
    for (const [name, others] of Object.entries(links)) {
      [...others].filter((other) => !node.Details.some(({ Link }) => Link === other)).forEach((Link, i) => {
        const { Title, Group } = this.nodes[Link], group = this.groups[Group]?.Name;
        rows.push({ Name: i ? "" : name, Value: group && Group !== node.Group ? `${Title}, in ${group}` : Title, Link });
      });
    }
    for (const { Name, Value, Link } of rows) {
      add(list, "dt", Name);
      if (Link === undefined) add(list, "dd", Value);
      else add(add(list, "dd", ""), "button", Value).addEventListener("click", () => this.goTo(Link));
    }
  }

  goTo(index) {
    const node = this.nodes[index], group = this.groups[node.Group];
    if (group?.folded) this.fold([group], false);
    this.select(index);
    if (this.camera.scale < legibleScale) this.camera.zoom(1 / this.camera.scale);
    this.camera.reveal(node.element);
  }

  // search marks the nodes whose own details hold every word, and returns them from the top down.
  search(query) {
    const plain = (text) => text.toLowerCase().replace(/(?<=\d)[x*](?=\d)/g, "×").replaceAll("-", "−");
    const words = plain(query).split(/\s+/).filter(Boolean), found = [];
    this.nodes.forEach(({ Title, Details, element }, i) => {
      const text = plain([Title, ...Details.filter(({ Link }) => Link === undefined).map(({ Value }) => Value)].join(" "));
      if (element.classList.toggle("found", words.length > 0 && words.every((word) => text.includes(word)))) found.push(i);
    });
    for (const group of this.frames) group.element.classList.toggle("found", found.some((i) => this.groups[this.nodes[i].Group] === group));
    this.svg.classList.toggle("searching", words.length > 0);
    return found.sort((a, b) => this.nodes[a].Box.Y - this.nodes[b].Box.Y || this.nodes[a].Box.X - this.nodes[b].Box.X);
  }
}

const views = Object.fromEntries(Object.entries(data.Views).map(([name, view]) => [name, new View(name, view)]));
const legibleScale = 0.6;
let current, matches, atMatch;

function show(architecture) {
  current?.select(-1);
  current = architecture ? views.architecture : (byId("gradients").checked && views.training) || views.forward;
  for (const view of Object.values(views)) view.section.hidden = view !== current;
  updateControls();
  if (!current.seen) current.fit(legibleScale);
  current.seen = true;
  search();
}

function search() {
  current.select(-1);
  [matches, atMatch] = [current.search(byId("search").value), -1];
  byId("found").value = byId("search").value.trim() && `${matches.length} found`;
}

function nextMatch(step) {
  if (matches.length === 0) return;
  atMatch = ((atMatch < 0 && step < 0 ? 0 : atMatch) + step + matches.length) % matches.length;
  byId("found").value = `${atMatch + 1} of ${matches.length}`;
  current.goTo(matches[atMatch]);
}

function updateControls() {
  const architecture = current === views.architecture;
  byId("subtitle").textContent = current.subtitle;
  byId("show-architecture").setAttribute("aria-pressed", architecture);
  byId("show-ops").setAttribute("aria-pressed", !architecture);
  byId("gradient-choice").hidden = architecture || !views.training;
  byId("fold").hidden = current.frames.length === 0;
  byId("fold").textContent = current.frames.every((group) => group.folded) ? "Unfold all" : "Fold all";
}

const actions = {
  "show-architecture": () => show(true),
  "show-ops": () => show(false),
  gradients: () => show(false),
  fold: () => {
    current.fold(current.frames, !current.frames.every((group) => group.folded));
    current.fit(legibleScale);
  },
  "zoom-in": () => current.camera.zoom(1.25),
  "zoom-out": () => current.camera.zoom(0.8),
  fit: () => current.fit(),
  close: () => current.select(-1),
};
for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);

const keys = {
  "+": actions["zoom-in"], "=": actions["zoom-in"], "-": actions["zoom-out"], 0: actions.fit, Escape: actions.close,
  "/": (event) => { event.preventDefault(); byId("search").select(); byId("search").focus(); },
  ArrowLeft: () => current.camera.pan(80, 0), ArrowRight: () => current.camera.pan(-80, 0),
  ArrowUp: () => current.camera.pan(0, 80), ArrowDown: () => current.camera.pan(0, -80),
};
addEventListener("keydown", (event) => { if (!event.ctrlKey && !event.metaKey && !event.altKey) keys[event.key]?.(event); });
byId("search").addEventListener("input", search);
byId("search").addEventListener("keydown", (event) => {
  event.stopPropagation(); // Typing moves no picture.
  if (event.key === "Enter") nextMatch(event.shiftKey ? -1 : 1);
});
addEventListener("resize", () => { if (!current.camera.moved) current.fit(legibleScale); });

byId("gradients").checked = data.Gradients;
show(data.Architecture);
