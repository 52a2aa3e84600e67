document.getElementById("theme").addEventListener("click", () => {
  const root = document.documentElement.style;
  const dark = root.colorScheme ? root.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.colorScheme = dark ? "light" : "dark";
});

for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => {
    const body = heading.closest("table").tBodies[0];
    const numeric = heading.classList.contains("number");
    const ascending = heading.ariaSort ? heading.ariaSort === "descending" : !numeric;
    const compare = (left, right) =>
      numeric ? left.dataset.value - right.dataset.value : left.textContent.localeCompare(right.textContent);
    const rows = [...body.rows].sort(
      (left, right) => (ascending ? 1 : -1) * compare(left.cells[heading.cellIndex], right.cells[heading.cellIndex]),
    );
    for (const other of heading.parentElement.cells) other.ariaSort = null;
    heading.ariaSort = ascending ? "ascending" : "descending";
    body.append(...rows);
  });
}
