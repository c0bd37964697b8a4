// SPDX-License-Identifier: MIT
// Uses a report as a reader would, and sends what it saw to the page that has the report in a frame.
'use strict';

// A block keeps these names apart from those of the report's own script.
{
	const one = selector => document.querySelector(selector);
	const all = (selector, within = document) => [...within.querySelectorAll(selector)];
	const width = element => element.getBoundingClientRect().width;
	const shown = selector => all(selector).filter(element => element.checkVisibility());
	const texts = elements => elements.map(element => element.textContent);
	const press = key => document.activeElement.dispatchEvent(
		new KeyboardEvent('keydown', {key, bubbles: true, cancelable: true}));
	const openAll = selector => all(selector).forEach(details => details.open = true);
	const type = text => {
		press('/');
		document.activeElement.value = text;
		document.activeElement.dispatchEvent(new Event('input'));
	};

	const trials = {
		sorting() {
			const table = one('#lock table');
			const heading = all('th', table).find(th => th.textContent === 'waits');
			const read = () => ({
				values: [...table.tBodies].map(body => +body.rows[0].cells[heading.cellIndex].dataset.value),
				rest: [...table.tBodies].findIndex(body => body.matches('.rest')),
			});
			const after = th => (th.click(), read());

			return {before: read(), once: after(heading), twice: after(heading), byName: after(one('#lock th'))};
		},

		expanding() {
			const before = shown('#caller pre').length;

			one('#caller tbody').rows[0].cells[1].click();
			return {before, after: shown('#caller pre').length};
		},

		unfolding() {
			const before = shown('#caller tbody').length;

			one('#caller .unfold').click();
			return {before, after: shown('#caller tbody').length, all: all('#caller tbody').length};
		},

		zooming() {
			openAll('.part, .graph');
			return Object.fromEntries(all('.flame').map(flame => {
				const frames = all('b', flame).filter(width);
				const smallest = frames.reduce((a, b) => (width(b) < width(a) ? b : a));
				const share = () => width(smallest) / width(frames[0]);
				const after = action => (action(), share());

				return [flame.id, {
					before: share(),
					clicked: after(() => smallest.click()),
					escaped: after(() => press('Escape')),
					clickedOut: after(() => (smallest.click(), frames[0].click())),
				}];
			}));
		},

		keys() {
			const root = one('#asleep b');
			const after = (...keys) => (keys.forEach(press), document.activeElement);

			root.focus();
			const heaviest = after('ArrowDown');
			const beside = after('ArrowRight') === heaviest ? after('ArrowLeft') : document.activeElement;
			const share = width(beside) / width(root);

			return {moved: new Set([root, heaviest, beside]).size, share,
				zoomed: width(after('Enter')) / width(root), back: after('ArrowUp') === root};
		},

		searching(text) {
			const read = () => ({
				rows: texts(shown('.name summary')),
				hints: texts(shown('.hit')),
				frames: texts(shown('.flame .match')),
				shares: texts(shown('.graph output')).filter(Boolean),
				status: one('#found').value,
			});
			const after = action => (action(), read());

			return {before: read(), found: after(() => type(text)), absent: after(() => type('(.*')),
				escaped: after(() => press('Escape'))};
		},

		staying(text) {
			const flames = one('#blocked-flames');
			const inView = () => flames.getBoundingClientRect().top > 0 && flames.getBoundingClientRect().top < innerHeight;

			flames.scrollIntoView();
			return [() => type(text), () => press('Escape')].map(action => (action(), inView()));
		},

		following() {
			return all('#insights a').map(link => {
				type('absent');
				link.click();
				const row = one(link.hash).closest('tbody');
				const {top} = row.getBoundingClientRect();

				return {finding: link.parentNode.textContent, name: row.querySelector('summary').textContent,
					open: row.rows[1].checkVisibility(),
					inView: top >= one('#toolbar').getBoundingClientRect().bottom - 1 && top < innerHeight};
			});
		},

		layout() {
			const edge = document.documentElement.clientWidth;
			const fits = element => element.getBoundingClientRect().right <= edge;

			openAll('details');
			return {
				width: innerWidth,
				overflow: document.documentElement.scrollWidth - edge,
				verdictInView: one('#verdict').getBoundingClientRect().bottom < 300,
				names: shown('td:first-child summary code').length,
				cutOff: texts(shown('td code, td[data-label], nav a').filter(element => !fits(element))),
				brokenLinks: shown('nav a').filter(link => link.getClientRects().length > 1).length,
			};
		},

		reading() {
			const rows = shown('#caller tbody').length;

			one('#caller summary').click();
			return {rows, all: all('#caller tbody').length, stacks: shown('#caller pre').length,
				frames: shown('.flame b').length, bars: shown('.bars i').length, search: shown('#search').length};
		},

		contents: () => ({
			fetched: performance.getEntriesByType('resource').length,
			foreign: all('[src], [onerror], link, img, a:not([href^="#"])').length,
			repeatedIds: all('[id]').filter(part => document.getElementById(part.id) !== part).length,
			deadLinks: all('a').filter(link => !document.getElementById(link.hash.slice(1))).length,
			scripts: all('script').length,
			names: texts(all('.name code')),
		}),
	};

	// The query lists the trials in order, as in "?sorting&searching=text".
	addEventListener('load', () => {
		const seen = {};

		for (const [name, argument] of new URLSearchParams(location.search)) {
			try {
				seen[name] = trials[name](argument);
			} catch (error) {
				seen[name] = String(error);
			}
		}
		parent.record(seen);
	});
}
