# SPDX-License-Identifier: MIT
# Compares the lock view with what holder_states.sh expects of each scene.
include "reports";

def lock_of($scene):
	rows("lock"; (.object // "" | test("[/:]\($scene.scene)( |$)"))
		and (.type | startswith($scene.type)))
	| max_by(.wait_total);

# In points, for each state that either side has.
def errors($truth; $seen):
	$truth + $seen | with_entries(.value = (($seen[.key] // 0) - ($truth[.key] // 0) | fabs));

def compare($lock; $points):
	if .truth then
		.truth |= shares
		| .seen = ($lock.holder_states // {none: 1} | shares)
		| .errors = errors(.truth; .seen)
		| .right = (.errors | all(. <= $points))
	else
		.seen = ($lock | {holder_states, holder_causes})
		| .right = ($lock.holder_causes != null and $lock.holder_causes[.state] == .cause)
	end;

# Gives a line with the worst error of each state, and then one for each scene that is wrong.
def judge($scenes; $points):
	[$scenes[] as $scene | lock_of($scene) as $lock | $scene | compare($lock; $points)]
	| (map(.errors // {} | to_entries[]) | group_by(.key)
		| map(max_by(.value) | "\(.key) \(.value * 10 | round / 10)") | join(", ")),
	(.[] | select(.right | not) | "wrong: \(.)");
