# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Using Debian's packages without installing them. apt checks every file against Debian's signed
# lists.

# shellcheck disable=SC2034 # It is for the scripts that include this one.
readonly CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/locktop
# The options for apt-get and apt-cache.
apt=(-o APT::Sandbox::User="$(id -un)")

# use_own_lists FOLDER ARCHITECTURE [SUITE...]: apt keeps its state in FOLDER, so that the machine's
# is left alone, and takes nothing as installed. Without a suite it uses the machine's sources.
use_own_lists() {
	local suites=("${@:3}")

	mkdir -p "$1/lists/partial"
	apt+=(-o Dir::State="$1" -o Dir::State::status=/dev/null -o Dir::Cache="$1"
		-o Dir::Cache::pkgcache=pkgcache.bin -o APT::Architecture="$2" -o APT::Architectures="$2")
	((${#suites[@]})) || return 0
	apt+=(-o Dir::Etc::sourcelist="$1/sources.list" -o Dir::Etc::sourceparts=/dev/null)
	printf 'deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] %s main\n' \
		"${suites[@]/#/http://deb.debian.org/debian }" >"$1/sources.list"
}

# extract FOLDER: the packages in the current folder, which are then removed.
extract() {
	local file

	for file in *.deb; do
		dpkg-deb -x "$file" "$1"
		rm "$file"
	done
}

# unpack_root FOLDER SUITE PACKAGE...: the packages, and all that they depend on.
unpack_root() {
	mkdir archives
	apt-get "${apt[@]}" -o Dir::Cache::archives="$PWD/archives" -qq --target-release "$2" \
		install --download-only --no-install-recommends "${@:3}"
	(cd archives && extract "../$1")
	rm -r archives
}

# print_cached FOLDER WHAT FUNCTION: if the folder is missing, the function first fills it.
print_cached() {
	local lock

	mkdir -p "$CACHE"
	# Several guests may start at the same time.
	exec {lock}>"$1.lock"
	flock "$lock"
	if [[ ! -d $1 ]]; then
		echo "Fetching $2 into $1" >&2
		rm -rf "$1.partial"
		mkdir "$1.partial"
		cd "$1.partial" || return
		"$3" >&2
		mv "$1.partial" "$1"
	fi
	echo "$1"
}
