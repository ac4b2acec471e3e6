# yaml-language-server: $schema=../pack.schema.json
# Lets an agent read through GitHub's MCP server, and change nothing.
#
# The tools are named one by one, with no "get_*", so a tool that the server
# gains later is blocked until someone has looked at it.
pack:
  name: github-read-only
  version: "1.0.0"

policy:
  tool-validation:
    declared_tools:
      # Code, releases and gists
      - get_commit
      - get_file_blame
      - get_file_contents
      - get_gist
      - get_latest_release
      - get_release_by_tag
      - get_repository_tree
      - get_tag
      - list_branches
      - list_commits
      - list_gists
      - list_releases
      - list_starred_repositories
      - list_tags
      - search_code
      - search_commits
      - search_repositories
      # People
      - get_me
      - get_team_members
      - get_teams
      - list_repository_collaborators
      - search_orgs
      - search_users
      # Actions
      - actions_get
      - actions_list
      - get_job_logs
      # Discussions, projects and notifications
      - get_discussion
      - get_discussion_comments
      - get_notification_details
      - list_discussion_categories
      - list_discussions
      - list_notifications
      - projects_get
      - projects_list
      # Issues and pull requests
      - find_duplicate
      - get_label
      - issue_dependency_read
      - issue_read
      - list_issue_fields
      - list_issue_types
      - list_issues
      - list_label
      - list_pull_requests
      - pull_request_read
      - search_issues
      - search_pull_requests
      # Security findings
      - get_code_quality_finding
      - get_code_scanning_alert
      - get_dependabot_alert
      - get_global_security_advisory
      - list_code_scanning_alerts
      - list_dependabot_alerts
      - list_global_security_advisories
      - list_org_repository_security_advisories
      - list_repository_security_advisories

    # These only read, but are left out on purpose.
    denied_tools:
      - "*_secret_scanning_alert*" # an alert can hold the leaked secret itself
      - ui_get # meant for the server's own forms, not for a model

  # Shows the agent only the tools above. Behind Envoy it needs ext_proc.
  tool-listing: {}
