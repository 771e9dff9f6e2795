// Each script wraps `wtask`, and afterwards goes to the folder that it left in WTASK_CD_FILE.
// The output is never captured, so `cd "$(wtask enter NAME)"`, pipes and Ctrl+Z work as without it.

const POSIX_FUNCTION = `
wtask() {
  local file="\${TMPDIR:-/tmp}/wtask-cd-$$-$RANDOM$RANDOM" code=0
  WTASK_CD_FILE=$file command wtask "$@" || code=$?
  if [ -O "$file" ]; then
    builtin cd -- "$(<"$file")" || code=$?
    command rm -f -- "$file"
  fi
  return "$code"
}`;

const bash = `${POSIX_FUNCTION}
_wtask_complete() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do COMPREPLY+=("$word"); done < <(
    command wtask complete "--typed=\${COMP_WORDS[COMP_CWORD]}" -- "\${COMP_WORDS[@]:1:COMP_CWORD-1}" 2>/dev/null
  )
}
complete -o default -F _wtask_complete wtask
`;

const zsh = `${POSIX_FUNCTION}
_wtask_complete() {
  compadd -- \${(f)"$(command wtask complete "--typed=$PREFIX" -- "\${(@Q)words[2,CURRENT-1]}" 2>/dev/null)"} || _files
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i; }
compdef _wtask_complete wtask
`;

const fish = `
function wtask
  set -l folders $TMPDIR /tmp
  set -l file $folders[1]/wtask-cd-$fish_pid-(random)(random)
  WTASK_CD_FILE=$file command wtask $argv
  set -l code $status
  if test -O $file
    cd (string collect <$file); or set code $status
    command rm -f -- $file
  end
  return $code
end
function _wtask_complete
  set -l typed (commandline -ct)
  set -l words (command wtask complete "--typed=$typed" -- (commandline -opc)[2..] 2>/dev/null)
  string join \\n -- $words
  set -q words[1]; or __fish_complete_path "$typed"
end
complete -c wtask -f -a '(_wtask_complete)'
`;

// PowerShell drops a bare -- from a function's arguments, so the function reads its own call again.
const powershell = `
function global:wtask {
  $program = Get-Command wtask -CommandType Application | Select-Object -First 1
  $words = @($args | ForEach-Object { if ($_ -is [array]) { $_ -join ',' } else { "$_" } })
  $typed = $MyInvocation.Line.Substring([Math]::Max(0, $MyInvocation.OffsetInLine - 1))
  $call = [System.Management.Automation.Language.Parser]::ParseInput($typed, [ref]$null, [ref]$null).Find(
    { $args[0] -is [System.Management.Automation.Language.CommandAst] }, $false)
  $dashes = [array]::IndexOf(@($call.CommandElements | ForEach-Object { $_.Extent.Text }), '--') - 1
  if ($dashes -ge 0) { $words = @($words | Select-Object -First $dashes) + '--' + @($words | Select-Object -Skip $dashes) }
  $file = Join-Path ([IO.Path]::GetTempPath()) "wtask-cd-$([guid]::NewGuid())"
  try {
    $env:WTASK_CD_FILE = $file
    if ($MyInvocation.ExpectingInput) { $input | & $program @words } else { & $program @words }
  } finally {
    $env:WTASK_CD_FILE = $null
    if ([IO.File]::Exists($file)) {
      Set-Location -LiteralPath ([IO.File]::ReadAllText($file))
      [IO.File]::Delete($file)
    }
  }
}
Register-ArgumentCompleter -Native -CommandName wtask -ScriptBlock {
  param($typed, $call, $cursor)
  $program = Get-Command wtask -CommandType Application | Select-Object -First 1
  $words = @($call.CommandElements | Select-Object -Skip 1 | Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { $_.Extent.Text })
  & $program complete "--typed=$typed" '--' @words 2>$null
}
`;

export const SHELL_SCRIPTS = { bash, zsh, fish, powershell, pwsh: powershell };
