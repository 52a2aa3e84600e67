// Light or dark. This is no module, so that it runs before the first paint and the wrong theme never flashes.
{
  const systemTheme = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  const chosenTheme = () => localStorage.getItem("theme") ?? "";
  const showTheme = () => (document.documentElement.dataset.theme = chosenTheme());

  // To switch to the system's own theme is to follow the system again.
  const switchTheme = () => {
    const next = (chosenTheme() || systemTheme()) === "dark" ? "light" : "dark";
    localStorage.setItem("theme", next === systemTheme() ? "" : next);
    showTheme();
  };

  showTheme();
  addEventListener("storage", showTheme); // It was switched in another tab.
  addEventListener("click", (event) => {
    if (event.target.closest("#theme")) switchTheme();
  });
}
