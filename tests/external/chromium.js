// SPDX-License-Identifier: MIT
// Uses a report as a reader would, and leaves what it saw as JSON in the page's title.
'use strict';

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const width = element => element.getBoundingClientRect().width;

function trySorting() {
	const table = document.querySelector('#lock table');
	const heading = all('th', table).find(th => th.textContent === 'contended');
	const column = () =>
		[...table.tBodies].map(body => +body.rows[0].cells[heading.cellIndex].dataset.value);
	const before = column();

	heading.click();
	const once = column();
	heading.click();
	return {before, once, twice: column()};
}

function tryExpanding() {
	const body = document.querySelector('#caller tbody');
	const before = width(body.querySelector('pre')) > 0;

	body.rows[0].cells[1].click();
	return {before, after: width(body.querySelector('pre')) > 0};
}

function tryZooming(flame) {
	const frames = all('b', flame).filter(width);
	const smallest = frames.reduce((a, b) => (width(b) < width(a) ? b : a));
	const share = () => width(smallest) / width(frames[0]);
	const before = share();

	smallest.click();
	const zoomed = share();
	frames[0].click();
	return {before, zoomed, after: share()};
}

// Whether each link of the menu stays whole and within a page as narrow as a telephone.
function tryNarrowing() {
	document.body.style.width = '200px';
	const edge = document.querySelector('nav').getBoundingClientRect().right;
	const fits = all('nav a').map(
		link => link.getClientRects().length === 1 && link.getBoundingClientRect().right <= edge);

	document.body.style.width = '';
	return fits;
}

addEventListener('load', () => {
	document.title = JSON.stringify({
		sorting: trySorting(),
		expanding: tryExpanding(),
		zooming: Object.fromEntries(all('.flame').map(flame => [flame.id, tryZooming(flame)])),
		narrowing: tryNarrowing(),
		fetched: performance.getEntriesByType('resource').length,
		foreign: all('[src], [onerror], link, img, a:not([href^="#"])').length,
		repeatedIds: all('[id]').filter(part => document.getElementById(part.id) !== part).length,
		deadLinks: all('a').filter(link => !document.getElementById(link.hash.slice(1))).length,
		scripts: all('script').length,
		names: all('td.text').map(cell => cell.textContent),
	}).replace(/[<>&]/g, sign => `\\u00${sign.charCodeAt(0).toString(16)}`);
});
