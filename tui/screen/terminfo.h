/* SPDX-License-Identifier: MIT */
/*
 * A terminfo entry for machines that have none, such as a bare initramfs. Nearly every terminal
 * understands it. It is ncurses' own, as `infocmp -0 -q -Q2 screen` prints it.
 */
#ifndef LOCKTOP_TUI_SCREEN_TERMINFO_H
#define LOCKTOP_TUI_SCREEN_TERMINFO_H

#define TERMINFO_BUILT_IN_NAME "screen"
#define TERMINFO_BUILT_IN                                                                      \
	"b64:GgEqAA8ADwBpAb4Cc2NyZWVufFZUIDEwMC9BTlNJIFgzLjY0IHZpcnR1YWwgdGVybWluYWwAAAEAAAEA" \
	"AAABAAAAAAEBAFAACAAYAP__________________________CABAAAAABAAGAAgAGQAeACUAKQAtAP__OABJ" \
	"AEsATwBWAP__WABkAP__aABrAHEAdQD_____eQB7AIAAhQD__44AkwD_____mACdAKIA__-nAKkArgD__7cA" \
	"vADCAMgA________ywD________PAP__0wD________VAP__2gD__________94A4gDoAOwA8AD0APoAAAEG" \
	"AQwBEgEXAf__HAH__yABJQEqAf_______y4BMgE6Af__________________________________QgH__0UB" \
	"TgFXAWABaQFyAXsBhAGNAZYB_____________________58B_____7ABswG-AcEBwwHGARoC__8dAv______" \
	"______________________8fAv__YAL_______________9kAv____________________9rAv__________" \
	"____________________________________________________________________________________" \
	"_________________________________________3ACdgL_____________________________________" \
	"____________________________________________________________________________________" \
	"______________98Av____________________________________________________________-BAowC" \
	"kQKZAp0C____________________________________________________________________________" \
	"____________________________________________________________________________pgL_____" \
	"__-qArQCG1taAAcADQAbWyVpJXAxJWQ7JXAyJWRyABtbM2cAG1tIG1tKABtbSwAbW0oAG1slaSVwMSVkRwAb" \
	"WyVpJXAxJWQ7JXAyJWRIAAoAG1tIABtbPzI1bAAIABtbMzRoG1s_MjVoABtbQwAbTQAbWzM0bAAbW1AAG1tN" \
	"AA4AG1s1bQAbWzFtABtbPzEwNDloABtbMm0AG1s0aAAbWzdtABtbM20AG1s0bQAPABtbbQ8AG1s_MTA0OWwA" \
	"G1s0bAAbWzIzbQAbWzI0bQAbZwAbKTAAG1tMAH8AG1szfgAbT0IAG09QABtbMjF-ABtPUQAbT1IAG09TABtb" \
	"MTV-ABtbMTd-ABtbMTh-ABtbMTl-ABtbMjB-ABtbMX4AG1syfgAbT0QAG1s2fgAbWzV-ABtPQwAbT0EAG1s_" \
	"MWwbPgAbWz8xaBs9ABtFABtbJXAxJWRQABtbJXAxJWRNABtbJXAxJWRCABtbJXAxJWRAABtbJXAxJWRTABtb" \
	"JXAxJWRMABtbJXAxJWREABtbJXAxJWRDABtbJXAxJWRUABtbJXAxJWRBABtjG1s_MTAwMGwbWz8yNWgAGzgA" \
	"G1slaSVwMSVkZAAbNwAKABtNABtbMCU_JXA2JXQ7MSU7JT8lcDEldDszJTslPyVwMiV0OzQlOyU_JXAzJXQ7" \
	"NyU7JT8lcDQldDs1JTslPyVwNSV0OzIlO20lPyVwOSV0DiVlDyU7ABtIAAkAKyssLC0tLi4wMGBgYWFmZmdn" \
	"aGhpaWpqa2tsbG1tbm5vb3BwcXFycnNzdHR1dXZ2d3d4eHl5enp7e3x8fX1-fgAbW1oAGyhCGykwABtbNH4A" \
	"G1syM34AG1syNH4AG1sxSwAbWyVpJWQ7JWRSABtbNm4AG1s_MTsyYwAbW2MAG1szOTs0OW0AG1tNABtbMyVw" \
	"MSVkbQAbWzQlcDElZG0A"

#endif
