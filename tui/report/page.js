// SPDX-License-Identifier: MIT
'use strict';

// Figures sort from the largest and names from A. Rows without a value come last either way.
function sortBy(heading) {
	const table = heading.closest('table');
	const text = heading.classList.contains('text');
	const before = heading.getAttribute('aria-sort');
	const rising = before ? before === 'descending' : text;
	const rows = [...table.tBodies].map(body => {
		const cell = body.rows[0].cells[heading.cellIndex];
		return {body, value: text ? cell.textContent : cell.dataset.value};
	});

	rows.sort((a, b) => {
		if (a.value === undefined || b.value === undefined)
			return (a.value === undefined) - (b.value === undefined);
		return (text ? a.value.localeCompare(b.value) : a.value - b.value) * (rising ? 1 : -1);
	});
	table.append(...rows.map(row => row.body));
	for (const other of table.querySelectorAll('th'))
		other.removeAttribute('aria-sort');
	heading.setAttribute('aria-sort', rising ? 'ascending' : 'descending');
}

function zoomTo(name) {
	const flame = name.closest('.flame');

	for (const frame of flame.querySelectorAll('.zoomed'))
		frame.classList.remove('zoomed');
	for (let frame = name.parentNode; flame.contains(frame); frame = frame.parentNode.parentNode)
		frame.classList.add('zoomed');
}

document.addEventListener('click', ({target}) => {
	if (target.closest('th'))
		sortBy(target.closest('th'));
	else if (target.matches('.flame b'))
		zoomTo(target);
	else if (target.matches('tbody > :first-child > td') && getSelection().isCollapsed)
		target.parentNode.querySelector('details').toggleAttribute('open');
});
