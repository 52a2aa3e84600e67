// Copies the command or snippet beside a button. Where the browser forbids that, it stays selected for the keys.
const COPIED_SHOWN_MS = 1500;

addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const code = button.previousElementSibling;
  getSelection().selectAllChildren(code);
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), COPIED_SHOWN_MS);
});
