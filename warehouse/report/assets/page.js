// Brings the page to life.

for (const host of document.querySelectorAll("[data-block]")) {
  const data = host.querySelector("script");
  data.remove();
  new { Table, Chart, Diagram }[host.dataset.block](host, JSON.parse(data.textContent));
}

const menu = document.querySelector("nav");
if (menu) {
  const sections = [...document.querySelectorAll("section")],
    links = [...menu.querySelectorAll("a")];
  const markPlace = () => {
    const place = Math.max(
      sections.findLastIndex((section) => section.getBoundingClientRect().top < 120),
      0,
    );
    if (links[place].ariaCurrent) return;
    links.forEach((link, each) => (link.ariaCurrent = each === place ? "location" : null));
    menu.scrollTo(links[place].offsetLeft - menu.clientWidth / 3, links[place].offsetTop - menu.clientHeight / 2);
  };
  addEventListener("scroll", markPlace, { passive: true });
  markPlace();
}

addEventListener("beforeprint", () => everyChart.forEach((chart) => chart.draw()));
matchMedia("(prefers-color-scheme: dark)").onchange = () => everyChart.forEach((chart) => chart.show());
