// flaws lists what is wrong with the shown picture as the browser has drawn it:
// texts that overlap or leave their box, and edges through a box or a text.
function flaws() {
  const svg = document.querySelector("section:not([hidden]) .picture");
  const shown = (selector) => [...svg.querySelectorAll(selector)].filter((element) => element.getClientRects().length > 0);
  const scale = svg.firstElementChild.getScreenCTM().a;
  const bounds = (element, inset) => {
    const { left, right, top, bottom } = element.getBoundingClientRect(), d = inset * scale;
    return { left: left + d, right: right - d, top: top + d, bottom: bottom - d, name: element.textContent || element.parentNode.textContent };
  };
  const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const within = (a, b) => b.left <= a.left && a.right <= b.right && b.top <= a.top && a.bottom <= b.bottom;
  const texts = shown("text").map((text) => bounds(text, 1));
  const boxes = shown(".node > rect:first-of-type, .group.folded > rect").map((rect) => bounds(rect, 1));
  const found = boxes.length ? [] : ["nothing is shown"];
  for (const list of [texts, boxes]) {
    list.forEach((a, i) => list.slice(0, i).forEach((b) => overlap(a, b) && found.push(`${a.name} overlaps ${b.name}`)));
  }
  for (const text of texts) {
    if (boxes.some((box) => overlap(text, box) && !within(text, box))) found.push(`${text.name} crosses a box's side`);
  }
  const solids = [...texts, ...boxes], targets = shown(".node > rect:first-of-type, .group.folded > rect").map((rect) => bounds(rect, -1));
  for (const path of shown(".edge path")) {
    const length = path.getTotalLength(), toScreen = path.getScreenCTM();
    const at = (distance) => {
      const { x, y } = path.getPointAtLength(distance).matrixTransform(toScreen);
      return { left: x, right: x, top: y, bottom: y };
    };
    if (![at(0), at(length)].every((end) => targets.some((box) => within(end, box)))) found.push(`${path.getAttribute("d")} ends nowhere`);
    for (let distance = 0; distance < length; distance += 7) {
      const point = at(distance), hit = solids.find((solid) => within(point, solid));
      if (hit) found.push(`an edge runs through ${hit.name}`);
    }
  }
  return found;
}
