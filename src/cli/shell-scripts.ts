// Each script wraps `wtask`, and afterwards goes to the folder that it left in WTASK_CD_FILE.
// The output is never captured, so `cd "$(wtask enter NAME)"`, pipes and Ctrl+Z work as without it.
// Then, and whenever the shell leaves that worktree or comes back, `shell-env` sets the variables.

const posixFunctions = (shell: string): string => `
__wtask_load() {
  eval "$(WTASK_SHELL_STATE=\${_wtask_state-} command wtask shell-env ${shell} "$@")"
  __wtask_locate
  _wtask_was=$_wtask_is
}
__wtask_locate() {
  case $PWD/ in "\${_wtask_top-}"/*) _wtask_is=in ;; *) _wtask_is=out ;; esac
}
__wtask_follow() {
  local code=$?
  if [ -n "\${_wtask_top-}" ]; then
    __wtask_locate
    [ "$_wtask_is" = "\${_wtask_was-}" ] || __wtask_load
  fi
  return "$code"
}
wtask() {
  local file="\${TMPDIR:-/tmp}/wtask-cd-$$-$RANDOM$RANDOM" code=0
  WTASK_CD_FILE=$file command wtask "$@" || code=$?
  if [ -O "$file" ]; then
    _wtask_top=
    builtin cd -- "$(<"$file")" || code=$?
    command rm -f -- "$file"
    __wtask_load --entered
  fi
  return "$code"
}`;

// Bash has no hook for a change of folder, and its prompt comes too late for `cd .. && make`.
const bash = `${posixFunctions("bash")}
[[ \${PROMPT_COMMAND-} == *__wtask_follow* ]] || PROMPT_COMMAND="__wtask_follow\${PROMPT_COMMAND:+;$PROMPT_COMMAND}"
declare -F cd >/dev/null || function cd {
  builtin cd "$@" || return
  # Tools that copy a shell's functions, as coding agents do, may leave out ours.
  if declare -F __wtask_follow >/dev/null; then __wtask_follow; fi
}
_wtask_complete() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do COMPREPLY+=("$word"); done < <(
    command wtask complete "--typed=\${COMP_WORDS[COMP_CWORD]}" -- "\${COMP_WORDS[@]:1:COMP_CWORD-1}" 2>/dev/null
  )
}
complete -o default -F _wtask_complete wtask
`;

const zsh = `${posixFunctions("zsh")}
autoload -Uz add-zsh-hook && add-zsh-hook chpwd __wtask_follow
_wtask_complete() {
  compadd -- \${(f)"$(command wtask complete "--typed=$PREFIX" -- "\${(@Q)words[2,CURRENT-1]}" 2>/dev/null)"} || _files
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i; }
compdef _wtask_complete wtask
`;

const fish = `
function __wtask_locate
  test "$_wtask_top/" = (string sub -l (string length -- "$_wtask_top/") -- "$PWD/"); and echo in; or echo out
end
function __wtask_load
  WTASK_SHELL_STATE="$_wtask_state" command wtask shell-env fish $argv | source
  set -g _wtask_was (__wtask_locate)
end
function __wtask_follow --on-variable PWD
  test -z "$_wtask_top"; or test (__wtask_locate) = "$_wtask_was"; or __wtask_load
end
function wtask
  set -l folders $TMPDIR /tmp
  set -l file $folders[1]/wtask-cd-$fish_pid-(random)(random)
  WTASK_CD_FILE=$file command wtask $argv
  set -l code $status
  if test -O $file
    set -g _wtask_top ''
    cd (string collect <$file); or set code $status
    command rm -f -- $file
    __wtask_load --entered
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
$global:WtaskShell = @{ state = ''; top = ''; was = $false }
function global:Test-WtaskInside {
  $slash = [IO.Path]::DirectorySeparatorChar
  "$($PWD.Path)$slash".StartsWith("$($global:WtaskShell.top)$slash", [StringComparison]::OrdinalIgnoreCase)
}
function global:Update-WtaskVariables {
  $program = Get-Command wtask -CommandType Application | Select-Object -First 1
  $code = Get-Variable LASTEXITCODE -Scope Global -ValueOnly -ErrorAction Ignore
  $env:WTASK_SHELL_STATE = $global:WtaskShell.state
  $answer = & $program shell-env powershell @args | Out-String | ConvertFrom-Json
  $env:WTASK_SHELL_STATE = $null
  $global:LASTEXITCODE = $code
  if (-not $answer) { return }
  foreach ($change in $answer.changes) { Set-Item -LiteralPath "env:$($change.name)" -Value $change.value }
  $global:WtaskShell.state = $answer.state
  $global:WtaskShell.top = $answer.top
  $global:WtaskShell.was = Test-WtaskInside
}
if (-not (Test-Path variable:global:WtaskPrompt)) {
  $global:WtaskPrompt = $function:prompt
  function global:prompt {
    & $global:WtaskPrompt
    if ($global:WtaskShell.top -and (Test-WtaskInside) -ne $global:WtaskShell.was) { Update-WtaskVariables }
  }
}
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
      Update-WtaskVariables --entered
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
