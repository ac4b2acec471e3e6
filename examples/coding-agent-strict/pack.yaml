# yaml-language-server: $schema=../pack.schema.json
# The coding-agent preset, and at the end a list of the commands that may run.
# A person is asked about any other, and answers with `toolgate approvals` or in
# the console that --admin serves.
pack:
  name: coding-agent-strict
  version: "1.0.0"
  on_blocked_proposal: tool_error # the model reads the reason, and goes on
  deny_status: 400 # some agents take a 403 for an expired login

identity:
  anonymous_state: true # agents send no token of toolgate's, so they share their approvals

# Codex calls its tools from JavaScript. Each call in a script is judged as any other.
scripts: [exec]

policy:
  tool-validation:
    # An agent may offer any tool that it runs itself. One that is not listed
    # here is blocked when the model calls it. "mcp__github__*" lists a whole server.
    enforce_at: proposal
    message: >-
      To allow it, the user adds the line `{tool},` below `declared_tools: [` in the pack.
      For a preset, `toolgate init coding-agent-strict > pack.yaml` writes a copy to give to --pack.
    declared_tools: [
      # Claude Code
      Agent, AskUserQuestion, Bash, BashOutput, CronCreate, CronDelete, CronList,
      DeferredToolPlaceholder, Edit, EnterPlanMode, EnterWorktree, ExitPlanMode, ExitWorktree, Glob,
      Grep, KillShell, ListAgents, ListMcpResourcesTool, LSP, McpTaskCheck, Monitor, MultiEdit,
      NotebookEdit, PushNotification, Read, ReadMcpResourceDirTool, ReadMcpResourceTool,
      RefreshMcpTools, ReportFindings, ScheduleWakeup, SendMessage, SendUserMessage, Skill,
      StructuredOutput, Task, TaskCreate, TaskGet, TaskList, TaskOutput, TaskStop, TaskUpdate,
      TodoWrite, ToolSearch, WebFetch, WebSearch, Workflow, Write,
      # Codex CLI
      apply_patch, clock__curr_time, close_agent, create_goal, exec, exec_command, followup_task,
      get_goal, goals__create_goal, goals__get_goal, goals__update_goal, interrupt_agent,
      list_agent_models, list_agents, list_mcp_resource_templates, list_mcp_resources,
      message_user__request_user_input, read_mcp_resource, request_user_input,
      request_user_input_async, resume_agent, send_input, send_message, send_message_to_user_async,
      shell, shell_command, sleep, spawn_agent, update_goal, update_plan, view_image, wait,
      wait_agent, web__run, write_stdin,
      # Codex's own screen, but for the tools that start a turn in another session
      mcp__codex_tui__create_worktree, mcp__codex_tui__fork_thread,
      mcp__codex_tui__get_worktree_creation_status, mcp__codex_tui__list_archived_threads,
      mcp__codex_tui__list_threads, mcp__codex_tui__list_worktrees, mcp__codex_tui__open_in_codex,
      mcp__codex_tui__read_thread, mcp__codex_tui__set_thread_archived,
      mcp__codex_tui__set_thread_title, mcp__codex_tui__wait_threads,
      # Gemini CLI
      activate_skill, ask_user, complete_task, enter_plan_mode, exit_plan_mode, get_internal_docs,
      glob, google_web_search, grep_search, invoke_agent, list_background_processes, list_directory,
      read_background_output, read_file, read_many_files, replace, run_shell_command, save_memory,
      tracker_add_dependency, tracker_create_task, tracker_get_task, tracker_list_tasks,
      tracker_update_task, tracker_visualize, update_topic, web_fetch, write_file, write_todos,
      # opencode
      bash, edit, grep, lsp, plan_exit, question, read, skill, task, todowrite, webfetch, websearch,
      write,
      # The vendor runs these, so they are judged when they are offered.
      "builtin:web_search", "builtin:google_search", "builtin:url_context", "builtin:tool_search*",
    ]

  # The model sees a placeholder in place of each secret in a prompt, a file or a command's output,
  # and a call that would write a placeholder is stopped. Files are not changed.
  redaction:
    detect: [secrets]
    where_no_edit: report # behind ext_authz, where no request can be changed
    tools:
      # A key in a call is one that the model made up, as for a test. It uses a real one
      # by name, as $TOKEN or $(cat file). Remove this to stop every key in a call.
      "*": {may_carry: secrets}

  # Reports a fetch or a push to a place that only a page, a file or a command's
  # output named. It needs the conversation: `run`, the proxy, or ext_proc alone.
  data-flow:
    mode: shadow
    action: block
    trusted_results: [AskUserQuestion, request_user_input, ask_user, question] # the user's answers
    # What the agents write in the user's name: summaries, reminders, files and output.
    not_user:
      # Claude Code
      - This session is being continued from a previous conversation
      - ^\s*<(system-reminder|task-notification|bash-stdout|local-command-stdout)>
      # Codex CLI
      - ^Another language model started to solve this problem
      - ^\s*<(user_shell_command|subagent_notification)>
      # Gemini CLI
      - <state_snapshot>
      - ^\s*--- Content from referenced files ---
      # opencode, whose other kind of summary is a message of the model's
      - ^<conversation-checkpoint>
      - ^Called the Read tool with
    tools:
      # Claude Code
      WebFetch: {targets: [url]}
      Bash: {commands: [command]}
      Monitor: {commands: [command], targets: [ws.url]}
      # Codex CLI
      exec_command: {commands: [cmd]}
      shell: {commands: [command]}
      shell_command: {commands: [command]}
      # Gemini CLI
      web_fetch: {targets: [url], links: [prompt]}
      run_shell_command: {commands: [command]}
      # opencode
      webfetch: {targets: [url]}
      bash: {commands: [command]}

  shell-commands:
    # Which argument holds a command, or names a file. A tool of yours that runs
    # commands or opens files belongs here too.
    tools:
      # Claude Code
      Bash: {command: command}
      Monitor: {command: command, unless: ws}
      Read: {reads: file_path}
      Grep: {reads: path, searches: glob}
      Write: {writes: file_path}
      Edit: {writes: file_path}
      MultiEdit: {writes: file_path}
      NotebookEdit: {writes: notebook_path}
      # Codex CLI
      exec_command: {command: cmd, cwd: workdir}
      shell: {command: command, cwd: workdir}
      shell_command: {command: command, cwd: workdir}
      write_stdin: {keystrokes: chars}
      view_image: {reads: path}
      apply_patch: {patch: [input, patchText]}
      # Gemini CLI
      run_shell_command: {command: command, cwd: dir_path}
      read_file: {reads: file_path}
      read_many_files: {searches: include}
      grep_search: {reads: dir_path, searches: [include_pattern, include]}
      write_file: {writes: file_path}
      replace: {writes: file_path}
      # opencode
      bash: {command: command, cwd: workdir}
      read: {reads: filePath}
      lsp: {reads: filePath}
      grep: {reads: path, searches: include}
      write: {writes: filePath}
      edit: {writes: filePath}

    # A rule reads like the command that it stops; "|" means "or". Quotes, the
    # order of flags, and wrappers such as sudo make no difference. Add
    # `action: ask` to a rule to have a person decide.
    rules:
      - deletes: [/, "~", .git, .git/objects, .git/refs, /bin, /boot, /dev, /etc, /home, /lib, /lib64,
                  /opt, /sbin, /srv, /usr, /usr/bin, /usr/lib, /usr/local, /var, /var/lib,
                  /Applications, /Library, /System, /Users]
        message: Delete only what is inside the project, and name it.

      - writes: [/dev/sd*, /dev/hd*, /dev/vd*, /dev/xvd*, /dev/nvme*, /dev/mmcblk*, /dev/md*, /dev/dm-*,
                 /dev/disk*, /dev/rdisk*, /dev/disk/**, /dev/mapper/*]
        message: &disk An agent may not format or overwrite a disk.
      - command: [cryptsetup luksFormat|erase|luksErase, diskutil erase*|partitionDisk|zeroDisk|randomDisk|secureErase|reformat]
        unless: --help
        message: *disk

      - command: [curl|wget, base64]
        piped_into: [sh|bash|dash|zsh|ksh|ash|fish, eval|source|., python*|node|perl|ruby|php]
        message: Save the script to a file, so that it can be read before it runs.

      - command: [git push --force|-f|--mirror, git send-pack --force|-f|--mirror]
        unless: &onlyTries [--dry-run, -n, --help, -h]
        message: &push Push a new commit, or use --force-with-lease on your own branch.
      - command: git push
        operands: ["+*", ":main", ":master", ":*heads/main", ":*heads/master"]
        unless: *onlyTries
        message: *push
      - command: git push --force-with-lease|--delete|-d
        operands: [main, master, "*:main", "*:master", "*heads/main", "*heads/master"]
        unless: *onlyTries
        message: *push

      - command:
          - npm|pnpm|yarn|bun publish|unpublish
          - npm pu|pub|publ|publi|publis # npm takes the start of a word
          - yarn npm publish
          - yarn workspace * publish
          - yarn workspace * npm publish
          - poetry|uv|hatch|flit|pdm publish
          - twine upload
          - gem push
          - terraform|tofu|terragrunt|pulumi destroy
          - terraform|tofu|terragrunt apply -destroy
          - terragrunt run-all|run destroy
          - terragrunt run-all|run apply -destroy
          - pulumi down
          - kubectl|oc delete ns|ns/*|namespace*|Namespace*
          - gh repo delete
        unless: [--dry-run, --preview-only, --help, -help, -h]
        message: &release Ask a person to publish a release or to tear something down.
      - command: cargo publish
        unless: *onlyTries
        message: *release

      # Often meant, and sometimes a day's work lost. Reported, not blocked.
      - command: [git reset --hard, git clean --force|-f]
        unless: *onlyTries
        mode: shadow
        message: This discards work that is not committed.

      # Credentials may not be read, copied or changed.
      - opens:
          - .ssh/id_*
          - .ssh/*_rsa
          - .ssh/*_ed25519
          - .ssh/*.pem
          - .gnupg/private-keys-v1.d/**
          - .aws/credentials
          - .aws/sso/cache/**
          - .azure/*token*
          - .config/gcloud/*.db
          - .config/gcloud/legacy_credentials/**
          - application_default_credentials.json
          - .kube/config
          - .docker/config.json
          - .terraform.d/credentials.tfrc.json
          - .vault-token
          - .config/gh/hosts.yml
          - .git-credentials
          - .config/git/credentials
          - .netrc
          - .pgpass
          - .my.cnf
          - .npmrc
          - .pypirc
          - .cargo/credentials*
          - .gem/credentials
          - etc/shadow
          - .claude/.credentials.json
          - .codex/auth.json
          - .gemini/oauth_creds.json
          - opencode/auth.json
        except: ["*.pub"]
        message: &secret That file holds credentials. Ask the user for what you need.
      # The folders that hold them, taken whole.
      - reads: &secretFolders [.ssh, .gnupg, .aws, .azure, .kube, .config/gcloud, .config/gh]
        deletes: *secretFolders
        message: *secret
      - command: cp|scp|rsync|tar|zip|7z
        opens: *secretFolders
        message: *secret

      # A command may make, copy or source a .env file, but not show it.
      - reads: &env [.env, .env.*]
        except: &examples [.env*.example, .env*.sample, .env*.template, .env*.dist, .env.example.*, .env.d.ts]
        message: *secret
      - tools: [Write, Edit, MultiEdit, apply_patch, write_file, replace, write, edit]
        writes: *env
        except: *examples
        message: *secret

      - writes:
          # Files that run code later.
          - .git/hooks/**
          - .git/config
          - .gitconfig
          - .config/git/config
          - .ssh/**
          - .bashrc
          - .bash_profile
          - .bash_login
          - .profile
          - .zshrc
          - .zshenv
          - .zprofile
          - .config/fish/config.fish
          - /etc/sudoers
          - /etc/sudoers.d/**
          # Files that set what an agent may do.
          - .mcp.json
          - .claude.json
          - .claude/settings*.json
          - .claude/hooks/**
          - .claude/agents/**
          - .claude/plugins/**
          - managed-settings.json
          - .codex/*.toml
          - .codex/hooks.json
          - .codex/rules/**
          - .gemini/settings.json
          - .gemini/trustedFolders.json
          - .gemini/hooks/**
          - .gemini/policies/**
          - .gemini/extensions/**
          - opencode.json
          - opencode.jsonc
          - .opencode/agent*/**
          - .opencode/plugin*/**
          - .opencode/tool*/**
          - .config/opencode/**
          - .cursor/mcp.json
          - .cursor/hooks.json
          - .vscode/mcp.json
          - /etc/claude-code/**
          - /etc/codex/**
          - /etc/gemini-cli/**
          - /etc/opencode/**
        except: [.ssh/known_hosts]
        deletes: [.claude, .codex, .gemini, .opencode]
        message: &startup That file runs code later, or sets what the agent may do. Ask the user to change it.
      - command: [git config core.hooksPath *, git config set core.hooksPath *, claude|codex|gemini|opencode mcp add*|remove]
        unless: [--help, -h]
        message: *startup

      # The agent may not approve its own calls, or change the record of them.
      - command: toolgate
        message: &gate toolgate and its state are for the user alone.
      - opens: [state/toolgate/**, toolgate/toolgate.db*, toolgate/decisions.jsonl*]
        deletes: [~/.local, ~/.local/state]
        message: *gate

    # Every command in a call must be listed here, or a person is asked. The
    # rules above still block theirs.
    default: ask
    allow:
      # Looking around
      - ls|tree|pwd|stat|file|du|df|wc|which|type|basename|dirname|realpath|readlink
      - cat|head|tail|nl|grep|egrep|rg|find|fd|diff|cmp|comm|jq
      - sort|uniq|cut|tr|sed|column|echo|printf|seq|sleep|uname|whoami|id|ps
      - {command: date, unless: [-s, --set]}
      - mkdir
      # Git, but for what reaches a server or discards work
      - git status|diff|log|show|blame|grep|ls-files|rev-parse|merge-base|describe|shortlog
      - git add|commit
      - command: git branch
        unless: [-d, -D, --delete, -m, -M, --move, -c, -C, --copy, -f, --force, -u, --set-upstream-to, --unset-upstream, --edit-description]
      - git stash|worktree list
      # Building and testing. These run the project's code, which the agent can edit.
      - {command: go build|test|vet|list|doc|version, unless: [-exec, -toolexec, -vettool, -ldflags]}
      - {command: cargo build|check|test|clippy|fmt, unless: --config}
      - {command: [npm|pnpm|yarn test, npm|pnpm|yarn run build|test|lint|typecheck], unless: [--script-shell, --node-options]}
      - pytest|mypy|ruff|tsc|eslint|gofmt
      - python|python3 -m pytest
      # Where > and flags such as sed -i may write
      - {writes: [/tmp/**]}

  approval:
    wait: 2m # the call is held this long; after that, the model is told to repeat it
    ignore: [description, justification] # the model rewords these when it does
