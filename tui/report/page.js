// SPDX-License-Identifier: MIT
'use strict';

// A long table shows this many rows until it is unfolded or searched.
const FOLD = 10;

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const search = document.getElementById('search');
const count = (number, noun) => `${number} ${noun}${number === 1 ? '' : 's'}`;
const searching = () => document.body.classList.contains('searching');

// Tables

// The line for the rows that the page left out is never folded, and always stays in its place.
const rowsOf = view => all('tbody:not(.rest)', view);

function fold(view) {
	const rows = rowsOf(view);
	const button = view.querySelector('.unfold');
	const unfolded = view.classList.contains('unfolded');

	if (!button)
		return;
	rows.forEach((row, at) => row.classList.toggle('folded', at >= FOLD && !unfolded && !searching()));
	button.textContent = unfolded ? `Show only ${FOLD} rows` : `Show ${rows.length - FOLD} more rows`;
	button.hidden = searching();
}

function addFold(view) {
	if (rowsOf(view).length <= FOLD + 2)
		return;
	view.append(Object.assign(document.createElement('button'), {className: 'unfold'}));
	fold(view);
}

// Figures sort from the largest and names from A. Rows without a value come last either way.
//
// In a cut table, the line for the rows left out has their largest figures, so all rows above it
// are in their true places. Nothing tells where those rows belong in any other order, so figures
// sort only from the largest there, and in the order of names or CPUs the line comes first as a warning.
function sortBy(heading) {
	const table = heading.closest('table');
	const rest = table.querySelector('.rest');
	const text = heading.classList.contains('text');
	const before = heading.getAttribute('aria-sort');
	const rising = before && (text || !rest) ? before === 'descending' : text;
	const rows = [...rowsOf(table), ...rest ? [rest] : []].map(body => {
		const cell = body.rows[0].cells[heading.cellIndex];
		return {body, value: text ? cell.textContent : cell.dataset.value};
	});

	rows.sort((a, b) => {
		if (a.value === undefined || b.value === undefined)
			return (a.value === undefined) - (b.value === undefined);
		const order = text ? a.value.localeCompare(b.value, undefined, {numeric: true}) : a.value - b.value;
		return rising ? order : -order;
	});
	table.append(...rows.map(row => row.body));
	if (rest && (text || heading.classList.contains('id')))
		table.tHead.after(rest);
	for (const other of all('th', table))
		other.removeAttribute('aria-sort');
	heading.setAttribute('aria-sort', rising ? 'ascending' : 'descending');
	fold(table.closest('.view'));
}

// Opens whatever hides the target of a link, and for a finding the details of its row.
function reveal(hash) {
	const target = document.getElementById(hash.slice(1));
	const row = target && target.closest('tbody');

	if (!target)
		return;
	if (searching()) {
		search.value = '';
		applySearch();
	}
	if (target.closest('.part'))
		target.closest('.part').open = true;
	if (row) {
		row.classList.remove('folded');
		row.querySelector('details').open = true;
	}
	target.scrollIntoView();
}

// Flame graphs. A frame is a div that has its name in bold, and then a div of its children.

const timeOf = name => +name.parentNode.style.flexGrow;
const parentOf = name => name.parentNode.parentNode.closest('.flame b + div');

function zoomTo(name) {
	const flame = name.closest('.flame');

	for (const frame of all('.zoomed', flame))
		frame.classList.remove('zoomed');
	for (let frame = name.parentNode; frame.parentNode !== flame; frame = frame.parentNode.parentNode)
		frame.classList.add('zoomed');
	focusFrame(name);
}

// The Tab key stops at one frame of each graph, and the arrow keys move from there.
function focusFrame(name) {
	for (const other of all('[tabindex]', name.closest('.flame')))
		other.removeAttribute('tabindex');
	name.tabIndex = 0;
	name.focus({preventScroll: true});
}

function neighbourOf(name, key) {
	const visible = names => names.filter(other => other.offsetWidth);
	const level = () => visible(all('b', name.closest('.flame')))
		.filter(other => other.offsetTop === name.offsetTop);

	if (key === 'ArrowUp')
		return parentOf(name) && parentOf(name).previousSibling;
	if (key === 'ArrowDown')
		return visible(all(':scope > div > b', name.nextSibling)).sort((a, b) => timeOf(b) - timeOf(a))[0];
	return level()[level().indexOf(name) + (key === 'ArrowLeft' ? -1 : 1)];
}

// The search

const matchingRanges = [];
let openedBySearch = [];

// Returns the first line of @element that has @pattern, or undefined, and notes what to highlight.
function findIn(element, pattern) {
	const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
	let line;

	while (walker.nextNode()) {
		const node = walker.currentNode;

		for (const {0: text, index} of node.data.matchAll(pattern)) {
			matchingRanges.push(new StaticRange(
				{startContainer: node, startOffset: index, endContainer: node, endOffset: index + text.length}));
			line = line || node.data.slice(node.data.lastIndexOf('\n', index) + 1).split('\n', 1)[0];
		}
	}
	return line;
}

// A row that matches only in its closed details says what matched there.
function findInRow(row, pattern) {
	const [own, inside] = ['.name, .text', '.more code, .more pre'].map(
		names => all(names, row).map(name => findIn(name, pattern)).find(Boolean));

	if (inside && !own) {
		const hint = Object.assign(document.createElement('small'), {className: 'hit'});

		hint.textContent = `in the details: ${inside}`;
		row.rows[0].cells[0].append(hint);
		findIn(hint, pattern);
	}
	return own || inside;
}

// A frame that is below another match adds nothing to the share.
function findInGraph(graph, pattern) {
	const [root, ...names] = all('.flame b', graph);
	const matches = names.filter(name => name.textContent.search(pattern) >= 0);
	let time = 0, outer = null;

	for (const name of matches) {
		name.classList.add('match');
		if (outer && outer.parentNode.contains(name))
			continue;
		outer = name;
		time += timeOf(name);
	}
	const percent = time / timeOf(root) * 100;
	graph.querySelector('output').value = `${percent < 0.1 ? '<0.1' : +percent.toPrecision(3)}% matches`;
	return matches.length;
}

function clearSearch() {
	for (const element of all('.unmatched, .match'))
		element.classList.remove('unmatched', 'match');
	for (const hint of all('.hit'))
		hint.remove();
	for (const output of all('output'))
		output.value = '';
	for (const details of openedBySearch)
		details.open = false;
	openedBySearch = [];
	matchingRanges.length = 0;
}

// Hides the elements of @selector that fail @test, and returns the others.
function keep(selector, test) {
	return all(selector).filter(element => !element.classList.toggle('unmatched', !test(element)));
}

function showMatches(pattern) {
	const rows = keep('tbody:not(.rest)', row => findInRow(row, pattern)).length +
		keep('.entry', entry => findIn(entry, pattern)).length;
	const graphs = keep('.graph', graph => findInGraph(graph, pattern));
	const hasMatch = part => part.querySelector(':is(tbody:not(.rest), .entry, .graph):not(.unmatched)');
	const cut = document.querySelector('.rest, .omitted') ? ' The page leaves out some minor rows or stacks.' : '';

	keep('.part section', hasMatch);
	openedBySearch = [...keep('.part', hasMatch), ...graphs].filter(details => !details.open);
	for (const details of openedBySearch)
		details.open = true;
	document.getElementById('found').value = (rows || graphs.length ?
		`Found in ${count(rows, 'row')} and ${count(graphs.length, 'flame graph')}.` : 'Nothing found.') + cut;
}

function applySearch() {
	const text = search.value.trim();

	clearSearch();
	document.body.classList.toggle('searching', text !== '');
	if (text)
		showMatches(new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'gi'));
	all('.view').forEach(fold);
	if (window.Highlight) {
		const highlight = new window.Highlight();

		matchingRanges.forEach(range => highlight.add(range));
		CSS.highlights.set('found', highlight);
	}
}

// The section that the reader has scrolled to, or undefined at the top of the page.
function sectionInView() {
	if (document.querySelector('header').getBoundingClientRect().bottom > 0)
		return undefined;
	return all('.part[open] > section').find(
		section => section.getBoundingClientRect().bottom > innerHeight / 5);
}

// Rows come and go above the section in view, which must stay there if it has a match.
function applySearchInPlace() {
	const section = sectionInView();
	const top = section && section.getBoundingClientRect().top;

	applySearch();
	if (section && section.offsetHeight && section.parentNode.open)
		scrollBy(0, section.getBoundingClientRect().top - Math.max(top, innerHeight / 8));
	else if (section)
		scrollTo(0, 0);
}

// Escape undoes one thing at a time: the search if one is typing it, then a zoom, then the search.
function undo() {
	const zoomed = all('.flame:has(.zoomed)');

	if (zoomed.length && !(document.activeElement === search && search.value)) {
		zoomed.forEach(flame => zoomTo(flame.querySelector('b')));
	} else if (search.value) {
		search.value = '';
		applySearchInPlace();
	}
}

document.addEventListener('click', ({target}) => {
	if (target.closest('th')) {
		sortBy(target.closest('th'));
	} else if (target.matches('.flame b')) {
		zoomTo(target);
	} else if (target.matches('.unfold')) {
		target.parentNode.classList.toggle('unfolded');
		fold(target.parentNode);
		target.scrollIntoView({block: 'nearest'});
	} else if (target.matches('a')) {
		reveal(target.hash);
	} else if (target.closest('tr:has(details)') && !target.closest('summary') &&
		getSelection().isCollapsed) {
		target.closest('tr').querySelector('details').toggleAttribute('open');
	}
});

document.addEventListener('keydown', event => {
	const {key, target} = event;

	if (event.ctrlKey || event.altKey || event.metaKey)
		return;
	if (key === 'Escape') {
		undo();
	} else if (key === '/' && target !== search) {
		search.focus();
		search.select();
	} else if (key === 'Enter' && target === search) {
		all('.part:not(.unmatched)').slice(0, 1).forEach(part => part.scrollIntoView());
	} else if (key === 'Enter' && target.matches('.flame b')) {
		zoomTo(target);
	} else if (key.startsWith('Arrow') && target.matches('.flame b')) {
		focusFrame(neighbourOf(target, key) || target);
		document.activeElement.scrollIntoView({block: 'nearest'});
	} else {
		return;
	}
	event.preventDefault();
});

search.addEventListener('input', applySearchInPlace);
document.body.classList.add('live');
all('.view').forEach(addFold);
all('.flame > div > b').forEach(root => root.tabIndex = 0);
reveal(location.hash);
