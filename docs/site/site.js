// The theme switch, the menu, the list of a page's contents, and the search.
"use strict";

const root = document.documentElement;
const byId = (id) => document.getElementById(id);

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// Before the first paint, so that a page does not flash. Storage can be forbidden.
try {
  root.dataset.theme = localStorage.getItem("theme") ?? "";
} catch {}

function switchTheme() {
  root.dataset.theme = getComputedStyle(root).colorScheme === "dark" ? "light" : "dark";
  try {
    localStorage.setItem("theme", root.dataset.theme);
  } catch {}
}

function markCurrentPage() {
  const page = location.pathname.split("/").pop();
  const topic = document.querySelector(".ingroups a")?.getAttribute("href");
  const sidebar = byId("sidebar");
  const link = [...sidebar.querySelectorAll("a")].find((a) =>
    [page, topic].includes(a.getAttribute("href")),
  );
  link?.setAttribute("aria-current", "page");
  if (link) sidebar.scrollTop = link.offsetTop - sidebar.clientHeight / 2;
}

// A reference page starts with its names, and a page of the manual has its sections beside it.
function listContents() {
  const names = new Map();
  for (const title of document.querySelectorAll(".memtitle")) {
    const name = title.childNodes[1].textContent.trim().replace(/\(\)$/, "");
    if (!names.has(name)) names.set(name, title.querySelector("a").hash);
  }
  if (names.size > 5) {
    const links = [...names].map(([name, href]) => make("a", { href }, name));
    const first = document.querySelector(".memtitle").previousElementSibling;
    first.previousElementSibling.before(make("nav", { id: "names" }, ...links));
  }
  const sections = [...document.querySelectorAll(".textblock h2 > .anchor")].map((anchor) =>
    make("a", { href: `#${anchor.id}` }, anchor.parentNode.textContent),
  );
  if (sections.length > 1) {
    document.body.append(make("nav", { id: "outline" }, make("p", {}, "On this page"), ...sections));
  }
}

// Lower is better: the name itself, its start, a part of it, and then the text under it.
function rank([title, owner, url, text], words) {
  const name = title.toLowerCase().replace("::", " ");
  const query = words.join(" ");
  const member = /^(class|struct).*#/.test(url) ? 0.5 : 0;
  if (name === query) return member;
  if (name.startsWith(query)) return 1 + member;
  if (name.includes(query)) return 2 + member;
  const all = `${title} ${owner} ${text}`.toLowerCase();
  if (!words.every((word) => all.includes(word))) return Infinity;
  return (all.includes(query) ? 3 : 4) + (/^(class|struct|group)/.test(url) ? 0.5 : 0);
}

function result([title, owner, href, text], word) {
  const at = text.toLowerCase().indexOf(word);
  const start = at < 40 ? 0 : text.indexOf(" ", at - 40);
  const excerpt = make("span", {}, text.slice(start, start + 140));
  return make("a", { href }, make("b", {}, title), make("small", {}, owner), excerpt);
}

function search() {
  const query = byId("query").value.toLowerCase().replace(/\b(gk|gpukit)::/g, "");
  const words = query.split(/\s+|::/).filter(Boolean);
  byId("results").hidden = words.length === 0;
  if (words.length === 0 || typeof searchIndex === "undefined") return;
  const found = searchIndex
    .map((entry) => [rank(entry, words), entry])
    .filter(([score]) => score < Infinity)
    .sort((a, b) => a[0] - b[0])
    .slice(0, 40)
    .map(([, entry]) => result(entry, words[0]));
  byId("results").replaceChildren(...(found.length ? found : [make("p", {}, "Nothing found.")]));
}

function searchKeys(event) {
  const stops = [byId("query"), ...byId("results").querySelectorAll("a")];
  const at = stops.indexOf(document.activeElement);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    event.preventDefault();
    stops[at + step]?.focus();
  } else if (event.key === "Enter" && at === 0 && !byId("results").hidden) {
    stops[1]?.click();
  } else if (event.key === "Escape") {
    byId("results").hidden = true;
  }
}

function startSearch() {
  const query = byId("query");
  // A script, since a page that is opened from a file may fetch nothing else.
  const load = () => document.head.append(make("script", { src: "search-index.js", onload: search }));
  query.addEventListener("focus", load, { once: true });
  query.addEventListener("input", search);
  byId("search").addEventListener("keydown", searchKeys);
  addEventListener("click", (event) => {
    if (event.target === query) search();
    else byId("results").hidden = true;
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === query) return;
    event.preventDefault();
    query.focus();
  });
}

addEventListener("DOMContentLoaded", () => {
  byId("theme").addEventListener("click", switchTheme);
  byId("menu").addEventListener("click", () => {
    byId("menu").setAttribute("aria-expanded", root.classList.toggle("menu-open"));
  });
  markCurrentPage();
  listContents();
  startSearch();
});
