package wellknown

import "strings"

// What other programs run, or take commands from, without being asked. What a person
// chooses to run, such as a Makefile or a script in package.json, is not here.
const (
	shellStartUp = `
		.profile .shrc .kshrc .mkshrc .cshrc .tcshrc .login .logout .inputrc .direnvrc .config/direnv .tmux.conf .config/tmux .screenrc
		.bashrc .bashrc.d .bash_profile .bash_login .bash_logout .bash_aliases .bash_completion
		.zshrc .zshenv .zprofile .zlogin .zlogout .oh-my-zsh .xonshrc
		config.fish .config/fish fish/conf.d .config/nushell profile.ps1 *_profile.ps1`

	sessionStartUp = `
		.xprofile .xinitrc .xsession .xsessionrc .pam_environment .forward .procmailrc
		.config/autostart .config/environment.d .config/systemd .local/share/systemd .local/bin
		Library/LaunchAgents Library/LaunchDaemons`

	interpreterStartUp = `
		sitecustomize.py usercustomize.py site-packages/*.pth dist-packages/*.pth .pythonrc .pythonrc.py .pdbrc .ipython .jupyter
		.Rprofile .irbrc .pryrc .gdbinit .lldbinit .psqlrc .sqliterc
		.cargo/config .cargo/config.toml .gradle/init.d .gradle/init.gradle .gradle/init.gradle.kts .pnpmfile.cjs`

	continuousIntegration = `
		.github/workflows .github/actions .gitea/workflows .forgejo/workflows .gitlab-ci.yml .gitlab-ci.yaml *.gitlab-ci.yml .gitlab/ci
		.circleci .buildkite .semaphore .teamcity .tekton .woodpecker .woodpecker.yml .woodpecker.yaml .drone.yml .cirrus.yml .cirrus.star
		.travis.yml appveyor.yml .appveyor.yml azure-pipelines*.yml azure-pipelines*.yaml .azure-pipelines .azure-pipelines.yml
		bitbucket-pipelines.yml Jenkinsfile cloudbuild.yaml cloudbuild.yml buildspec.yml buildspec.yaml codemagic.yaml bitrise.yml
		.readthedocs.yaml .readthedocs.yml`

	editorSettings = `
		.vscode .vscode-server *.code-workspace Code/User/settings.json Code/User/tasks.json Code/User/mcp.json
		.idea .run .fleet .zed .config/zed .helix .config/helix *.sublime-project .externalToolBuilders
		.vimrc _vimrc .gvimrc .vim .exrc .nvimrc .nvim.lua .lazy.lua .config/nvim .emacs .emacs.d .config/emacs .dir-locals.el .dir-locals-2.el`

	versionControlHooks = `
		.git/hooks .gitconfig .config/git .hgrc .githooks .git-hooks .husky .huskyrc* husky.config.* .overcommit.yml
		.pre-commit-config.yaml .pre-commit-config.yml prek.toml .lintstagedrc* lint-staged.config.* .simple-git-hooks* simple-git-hooks.json
		.lefthook* lefthook.yml lefthook.yaml lefthook.toml lefthook.json lefthook-local.*`

	developmentEnvironments = `
		.devcontainer .devcontainer.json devcontainer.json .gitpod.yml .gitpod.Dockerfile .replit .idx .direnv
		mise.toml mise.local.toml .mise.toml .mise.local.toml .config/mise`

	agentSettings = `
		.mcp.json mcp.json mcp_config.json mcp-config.json mcp_settings.json cline_mcp_settings.json claude_desktop_config.json
		.claude .claude/hooks .claude-plugin .codex .gemini .qwen .cursor .windsurf .codeium .continue .roo .kilocode .kiro .amazonq
		.clinerules/hooks .copilot .github/hooks .openhands .opencode opencode.json opencode.jsonc .config/opencode .config/goose
		.aider.conf.yml .crush.json crush.json`
)

var (
	autorunLists = []string{
		shellStartUp, sessionStartUp, interpreterStartUp, continuousIntegration, editorSettings, versionControlHooks, developmentEnvironments, agentSettings,
	}
	autorun        = newNameSet(autorunLists...)
	autorunParents = newNameSet(hiddenParents(autorunLists)...)
)

// RunsAutomatically reports whether other programs run name, or what is below it, without being
// asked. It is in the directory whose parts are parents.
func RunsAutomatically(parents []string, name string) bool { return autorun.has(parents, name) }

// LeadsToAutorun reports whether a directory of this name, such as .github, gives the
// names in it their meaning. To move a directory there is to write those names.
func LeadsToAutorun(parents []string, name string) bool { return autorunParents.has(parents, name) }

// hiddenParents returns the directories on the way to each pattern that starts with a dot.
// The others, such as Library, are ordinary words.
func hiddenParents(lists []string) []string {
	var parents []string
	for _, text := range patternsIn(lists) {
		if !strings.HasPrefix(text, ".") {
			continue
		}
		for i, c := range text {
			if c == '/' {
				parents = append(parents, text[:i])
			}
		}
	}
	return parents
}
