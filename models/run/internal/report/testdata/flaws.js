// Lists what a reader would notice: labels that overlap or are cut off, broken
// images, anything fetched from elsewhere, and a page wider than the window.
(() => {
  const flaws = [];
  // A text's box is taller than its letters, so boxes may share an eighth of their shorter side.
  const inked = (text) => {
    const box = text.getBoundingClientRect();
    const slack = Math.min(box.width, box.height) / 8;
    return { text: text.textContent, left: box.left + slack, right: box.right - slack, top: box.top + slack, bottom: box.bottom - slack };
  };
  for (const svg of document.querySelectorAll("figure svg")) {
    const frame = svg.getBoundingClientRect();
    const labels = [...svg.querySelectorAll("text")].filter((text) => text.textContent && !text.closest(".hover")).map(inked);
    labels.forEach((a, i) => {
      if (a.left < frame.left || a.right > frame.right || a.top < frame.top || a.bottom > frame.bottom) {
        flaws.push(`"${a.text}" is cut off`);
      }
      for (const b of labels.slice(0, i)) {
        if (a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom) {
          flaws.push(`"${a.text}" overlaps "${b.text}"`);
        }
      }
    });
  }
  for (const image of document.images) {
    if (!image.naturalWidth) flaws.push(`the image "${image.alt}" is broken`);
  }
  for (const element of document.querySelectorAll("[src], [*|href]")) {
    const address = element.getAttribute("src") ?? element.getAttribute("href") ?? element.getAttribute("xlink:href");
    if (!/^(data:|#)/.test(address)) flaws.push(`the page refers to ${address}`);
  }
  if (document.querySelector("b, script")) flaws.push("a name became markup");
  if (document.documentElement.scrollWidth > innerWidth) flaws.push("the page is wider than the window");
  return flaws;
})();
