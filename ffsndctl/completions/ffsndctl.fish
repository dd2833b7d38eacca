# Completion of ffsndctl for fish. ffsndctl itself says what may come next.

function __ffsndctl_answers
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l typed (commandline --current-token --cut-at-cursor)
    set -l program (string replace --regex '^~' $HOME -- $words[1])
    set -e words[1]
    $program __complete $words "$typed" 2>/dev/null
end

complete --command ffsndctl --no-files --arguments '(__ffsndctl_answers | string match --invert :files)'
complete --command ffsndctl --force-files --condition 'contains -- :files (__ffsndctl_answers)'
