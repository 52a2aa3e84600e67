// Makes a part of the page look like a newer copy of it, by changing only what differs.
//
// What the reader has done lives in the nodes: focus, selection, scrolling, what is typed and what is open. So a node
// is kept wherever it can be, and one that holds the focus or the selection is never moved: the others move around it.

export function morph(present, wanted) {
  if (!(present instanceof Element)) {
    if (present.data !== wanted.data) replaceText(present, wanted.data);
    return;
  }
  copyAttributes(present, wanted);
  morphChildren(present, wanted);
}

export function morphChildren(parent, wantedParent) {
  const spare = Map.groupBy(parent.childNodes, keyOf);
  const children = [...wantedParent.childNodes].map((wanted) => {
    const kept = spare.get(keyOf(wanted))?.shift();
    if (!kept) return wanted;
    if (!kept.isEqualNode(wanted)) morph(kept, wanted);
    return kept;
  });
  for (const unwanted of [...spare.values()].flat()) unwanted.remove();
  arrange(parent, children);
}

// Nodes without an id are matched in order, among those of their kind.
function keyOf(node) {
  return `${node.nodeName}#${node.getAttribute?.("id") ?? ""}`;
}

function arrange(parent, children) {
  let next = parent.firstChild;
  for (const child of children) {
    if (child === next || (child.parentNode === parent && isInUse(child))) {
      next = child.nextSibling;
    } else {
      parent.insertBefore(child, next);
    }
  }
  // Those that were passed over on the way to a node in use have been moved behind it by now.
}

function isInUse(node) {
  const selection = getSelection();
  return node.contains(document.activeElement) || (!selection.isCollapsed && selection.containsNode(node, true));
}

function copyAttributes(present, wanted) {
  const isTheReaders = (name) => (name === "open" && present.matches("details, dialog")) || name === "aria-sort";
  for (const name of present.getAttributeNames()) {
    if (!wanted.hasAttribute(name) && !isTheReaders(name)) present.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (present.getAttribute(name) !== value && !isTheReaders(name)) present.setAttribute(name, value);
  }
}

// Replaces only the stretch that differs, so that a selection before or after it stays.
function replaceText(node, text) {
  const old = node.data;
  const shorter = Math.min(old.length, text.length);
  let start = 0;
  while (start < shorter && old[start] === text[start]) start += 1;
  let end = 0;
  while (end < shorter - start && old.at(-1 - end) === text.at(-1 - end)) end += 1;
  node.replaceData(start, old.length - start - end, text.slice(start, text.length - end));
}
