// Puts the sections together, under a bar with the search box and the choice of light or dark.
"use strict";

function themeButton() {
	const system = matchMedia("(prefers-color-scheme: dark)"), { classList } = document.documentElement;
	const toggle = button("theme", "", () => setDark(!classList.contains("dark")));

	/** @param {boolean} isDark */
	function setDark(isDark) {
		classList.toggle("dark", isDark);
		toggle.textContent = isDark ? "Light" : "Dark";
		window.dispatchEvent(new Event("themechange"));
	}

	system.addEventListener("change", () => setDark(system.matches));
	setDark(system.matches);
	return toggle;
}

function searchBox() {
	const search = el("input", { id: "search", type: "search", placeholder: "Find a function  ( / )",
		"aria-label": "Find a function", autocomplete: "off", spellcheck: "false" });
	window.addEventListener("keydown", event => {
		if (event.key === "/" && event.target !== search) {
			event.preventDefault();
			search.focus({ preventScroll: true });
			search.select();
		}
	});
	// What it finds must be in sight.
	search.addEventListener("input", () => {
		const flame = document.getElementById("flame");
		const box = flame && flame.getBoundingClientRect();
		if (box && (box.top > innerHeight / 2 || box.bottom < -innerHeight / 2))
			flame.scrollIntoView();
	});
	return search;
}

function drawPage() {
	const search = data.info.functions ? searchBox() : null;
	const sections = [
		summarySection(),
		timelineSection(),
		timingSection(),
		search && flameSection(search),
		search ? functionsSection(search) : section("functions", "Functions", [], el("p", "missing",
			"No function was traced, so there is no flame graph, no table of functions and no coverage.")),
		search && coverageSection(),
		consoleSection(),
	].flatMap(element => element || []);
	document.body.append(
		el("header", "", el("span", "brand", "fwtrace"), el("h1", "", data.about.title),
			el("nav", "", sections.map(target =>
				el("a", { href: `#${target.id}` }, target.getAttribute("aria-label")))),
			search, themeButton()),
		el("main", "", sections, el("footer", "hint", `Written by fwtrace ${data.about.version}.`)),
		functionPanel());
	followLinks();
}

drawPage();
