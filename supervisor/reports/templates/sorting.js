// Sorts a table by the heading that is clicked, and turns the order at the next click.
addEventListener("click", (event) => {
  const heading = event.target.closest(".rows th");
  if (!heading) return;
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
