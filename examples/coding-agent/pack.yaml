# yaml-language-server: $schema=../pack.schema.json
# A guard rail for Claude Code, Codex CLI, Gemini CLI and opencode. It is no
# sandbox: README.md says what it misses.
pack:
  name: coding-agent
  version: "1.0.0"
  on_blocked_proposal: explain # the turn ends with the reason, and the session goes on
  deny_status: 400 # some agents take a 403 for an expired login

policy:
  tool-validation:
    # An agent may offer any tool that it runs itself. One that is not listed
    # here is blocked when the model calls it.
    enforce_at: proposal
    declared_tools: [
      # Claude Code
      Bash, Read, Write, Edit, MultiEdit, NotebookEdit, Glob, Grep, LSP, WebFetch, WebSearch,
      Agent, Task, TaskCreate, TaskGet, TaskList, TaskOutput, TaskStop, TaskUpdate, TodoWrite,
      BashOutput, KillShell, AskUserQuestion, EnterPlanMode, ExitPlanMode, EnterWorktree,
      ExitWorktree, Skill, ToolSearch, ListAgents, SendMessage, ReportFindings, ScheduleWakeup,
      Workflow, CronCreate, CronDelete, CronList,
      # Codex CLI
      shell, shell_command, exec_command, write_stdin, apply_patch, update_plan, view_image,
      exec, wait, sleep, request_user_input, request_user_input_async, send_message_to_user_async,
      spawn_agent, wait_agent, interrupt_agent, list_agents, list_agent_models, followup_task,
      send_message,
      # Gemini CLI
      run_shell_command, read_file, read_many_files, write_file, replace, glob, grep_search,
      list_directory, web_fetch, google_web_search, write_todos, save_memory, ask_user,
      activate_skill, get_internal_docs, enter_plan_mode, exit_plan_mode, update_topic,
      invoke_agent, complete_task, list_background_processes, read_background_output,
      # opencode
      bash, read, write, edit, grep, skill, task, todowrite, webfetch, websearch, question,
      # The vendor runs these, so they are judged when they are offered.
      "builtin:web_search", "builtin:google_search", "builtin:url_context", "builtin:tool_search*",
    ]
    # If an agent renames the field, its commands are blocked rather than unread.
    schemas:
      Bash: {required: [command]}
      bash: {required: [command]}
      shell: {required: [command]}
      shell_command: {required: [command]}
      run_shell_command: {required: [command]}
      exec_command: {required: [cmd]}
      exec: {required: [input]}

  argument-validation: {}

  tool-security:
    # Most patterns for the shell open alike: from the start of a command, or of
    # the text given to `sh -c`, they step over whole quotations. So they find
    # `sudo rm -rf /`, and leave `grep "rm -rf /"` alone. Codex's `exec` takes a
    # script, in which a command starts after `cmd:`.
    rules:
      - message: Delete only what is inside the project, and name it.
        tools: &shells [Bash, bash, shell, shell_command, exec, exec_command, write_stdin, run_shell_command]
        fields: &command [command, cmd, chars, input]
        pattern: |-
          (?m)(^|[;&|(]|(sh -l?c|eval) ["']|\b(cmd|chars)["']?\s*[:=]\s*["'`])([^"'\n]|"[^"]*"|'[^']*')*\brm\s+(-\S+\s+)*-(\w*[rR]\w*|-recursive)\s([^;&|#\n]*\s)?["']?(/|~|\$\{?HOME\}?|(\./)?\.git|/(bin|boot|etc|lib|opt|root|usr|var)|/(home|Users)(/[^/\s]+)?)["']?/?\*?["']?([\s;&|)]|["'`][,}]|$)

      - message: An agent may not format or overwrite a disk.
        tools: *shells
        fields: *command
        pattern: |-
          (?m)(^|[;&|(]|(sh -l?c|eval) ["']|\b(cmd|chars)["']?\s*[:=]\s*["'`])([^"'\n]|"[^"]*"|'[^']*')*(\b(mkfs(\.\w+)?|wipefs|shred)\s([^;&|\n]*\s)?|\bof=|>\s*)/dev/(sd|vd|xvd|nvme|mmcblk|r?disk|mapper/)

      - message: Save the script to a file, so that it can be read before it runs.
        tools: *shells
        fields: *command
        pattern: |-
          (?m)(^|[;&|(]|(sh -l?c|eval) ["']|\b(cmd|chars)["']?\s*[:=]\s*["'`])([^"'\n]|"[^"]*"|'[^']*')*\b((curl|wget|base64)\s([^;&"'\n]|\\\n|>&|"[^"]*"|'[^']*')*[^|]\|\s*(sudo\s+(-\S+\s+)*)?(env\s+)?(\w+=\S*\s+)*(/\S*/)?((ba|da|z)?sh(\s+-|\s*([;&|)>"']|$))|(python3?|node|perl|ruby)(\s+-(\s|$)|\s*([;&|)>"']|$)))|((ba|da|z)?sh(\s+-l?c)?|eval|source)\s+["']?[<$]\(\s*(curl|wget)\s)

      - message: Push a new commit, or use --force-with-lease on your own branch.
        tools: *shells
        fields: *command
        pattern: |-
          (?m)(^|[;&|(]|(sh -l?c|eval) ["']|\b(cmd|chars)["']?\s*[:=]\s*["'`])([^"'\n]|"[^"]*"|'[^']*')*\bgit\s+(-\S+\s+(\S+\s+)?)*push\s([^;&|\n]*\s)?(--force|--mirror|-[a-z]*f[a-z]*|\+\S+|(--force-with-lease\S*|--delete|-d)\s([^;&|\n]*[\s:])?(main|master)|(\S*:)?(main|master)\s+(--force-with-lease\S*|--delete)|:(main|master))([\s;&|)"']|$)

      - message: Ask a person to publish a release or to tear something down.
        tools: *shells
        fields: *command
        pattern: |-
          (?m)(^|[;&|(]|(sh -l?c|eval) ["']|\b(cmd|chars)["']?\s*[:=]\s*["'`])([^"'\n]|"[^"]*"|'[^']*')*\b((terraform|tofu|pulumi)\s+(-\S+\s+)*(destroy|apply\s([^;&|\n]*\s)?-destroy)\b|kubectl\s+(-\S+\s+(\S+\s+)?)*delete\s+(ns|namespaces?)\b|gh\s+repo\s+delete\b|twine\s+upload\b|(npm|pnpm|yarn|cargo)\s+publish(\s+(--(access|tag|registry|package|otp)[= ]\S+|-p\s+\S+|--(provenance|no-git-checks|allow-dirty|locked)|2>&1))*\s*([;&|)"']|$))

      # Often meant, and sometimes a day's work lost. Reported, not blocked.
      - message: This discards work that is not committed.
        mode: shadow
        tools: *shells
        fields: *command
        pattern: '\bgit\s+(reset\s+--hard|clean\s+-[a-z]*f)'

      - message: &secret That file holds credentials. Ask the user for what you need.
        tools: [Bash, bash, shell, shell_command, exec, exec_command, write_stdin, run_shell_command,
                Read, Write, Edit, MultiEdit, Grep, view_image, read, write, edit, grep,
                read_file, read_many_files, write_file, replace, grep_search]
        fields: [command, cmd, chars, input, file_path, filePath, path, dir_path, glob, include, include_pattern]
        pattern: |-
          (?i)(\.ssh/(id_[\w*-]+|\*)|\.aws/credentials|\.config/gh/hosts\.yml|application_default_credentials\.json|\.docker/config\.json|\.git-credentials|/\.netrc|/\.pgpass|/\.pypirc|/etc/shadow|\.claude/\.credentials\.json|\.codex/auth\.json|\.gemini/oauth_creds\.json)([^\w.-]|$)

      # A command may copy, source or ignore a .env file, but not print it.
      - message: *secret
        tools: *shells
        fields: *command
        pattern: |-
          (?m)(^|[;&|(]|(sh -l?c|eval) ["']|\b(cmd|chars)["']?\s*[:=]\s*["'`])([^"'\n]|"[^"]*"|'[^']*')*\b((cat|head|tail|less|base64|xxd)\s([^;&|>\n]*[\s/])?["']?\.env(\.(local|prod|production))?([\s;&|)"']|$)|(grep|rg)\s[^;&|>\n]*[\s/]\.env(\.(local|prod|production))?\s*([;&|)]|2>|$))

      - message: *secret
        tools: [Read, Grep, read, grep, read_file, read_many_files, grep_search]
        fields: [file_path, filePath, path, dir_path, glob, include, include_pattern]
        pattern: '(?i)(^|/)(\.env(\.(local|prod|production))?|\.ssh/?|\.aws/?)$'

      - message: &startup That file runs code later, or sets what the agent may do. Ask the user to change it.
        tools: [Write, Edit, MultiEdit, write, edit, write_file, replace]
        fields: [file_path, filePath]
        pattern: |-
          (?i)(^|/)(\.git/(hooks/.+|config)|\.ssh/.+|\.(bashrc|bash_profile|zshrc|profile)|\.(claude|gemini)/settings(\.local)?\.json|\.codex/config\.toml)$

      - message: *startup
        tools: [apply_patch, exec]
        pattern: |-
          (?im)(^|\\n)\s*\*\*\* (\w+ File|Move to): ([^\\\n]*/)?(\.git/(hooks/.+|config)|\.ssh/.+|\.(bashrc|bash_profile|zshrc|profile)|\.(claude|gemini)/settings(\.local)?\.json|\.codex/config\.toml)\s*($|\\n)
