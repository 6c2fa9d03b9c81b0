// Finds faults of layout, for browser.py. Each is returned as a line of text.

const SLACK = 1; // In pixels, for rounding.
const ROOMY_EMS = 12; // A box this wide breaks only words that are too long for any column.

function describe(element) {
  return `<${element.localName} class="${element.className}"> ${element.textContent.slice(0, 60)}`;
}

function shownElements() {
  return [...document.querySelectorAll("body, body *")].filter((each) => each.checkVisibility());
}

function cutOff(mayScroll) {
  const faults = [];
  const { clientWidth, scrollWidth } = document.documentElement;
  const canScroll = (overflow) => ["auto", "scroll"].includes(overflow);
  for (const element of shownElements()) {
    if (mayScroll && element.parentElement.closest(mayScroll)) continue;
    const { left, right } = element.getBoundingClientRect();
    if (left < -SLACK || right > clientWidth + SLACK) {
      faults.push(`off the screen: ${describe(element)}`);
    }
    const { overflowX, overflowY } = getComputedStyle(element);
    const hides = (overflow) =>
      overflow !== "visible" && !(mayScroll && element.matches(mayScroll) && canScroll(overflow));
    const isTooWide = element.scrollWidth > element.clientWidth + SLACK;
    const isTooTall = element.scrollHeight > element.clientHeight + SLACK;
    if ((isTooWide && hides(overflowX)) || (isTooTall && hides(overflowY))) {
      faults.push(`cut off: ${describe(element)}`);
    }
  }
  if (scrollWidth > clientWidth + SLACK) {
    faults.push(`off the screen: the page is ${scrollWidth} px wide`);
  }
  return faults;
}

function isNarrow(element) {
  const style = getComputedStyle(element);
  if (["inline", "contents"].includes(style.display)) return isNarrow(element.parentElement);
  const padding = parseFloat(style.paddingLeft) + parseFloat(style.paddingRight);
  return element.clientWidth - padding < ROOMY_EMS * parseFloat(style.fontSize);
}

function brokenWords() {
  const faults = [];
  const range = document.createRange();
  for (const element of shownElements().filter(isNarrow)) {
    for (const node of element.childNodes) {
      if (node.nodeType !== Node.TEXT_NODE) continue;
      for (const word of node.data.matchAll(/[A-Za-z0-9]{2,}/g)) {
        range.setStart(node, word.index);
        range.setEnd(node, word.index + word[0].length);
        const lines = new Set([...range.getClientRects()].map((box) => Math.round(box.top)));
        if (lines.size > 1) faults.push(`"${word[0]}" is broken in ${describe(element)}`);
      }
    }
  }
  return faults;
}
