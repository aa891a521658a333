package allowlist_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

// A treatment is what a Dir lets a model do with a name.
type treatment string

const (
	denied   treatment = "denied"
	readOnly treatment = "read-only"
	writable treatment = "writable"
)

func accessTo(t *testing.T, dir allowlist.Dir, name string) treatment {
	t.Helper()
	path, err := dir.Check(name)
	if err != nil {
		testenv.Refused(t, err, sinksafe.CodePathDenied, name)
		return denied
	}
	err = path.Writable()
	if err != nil {
		testenv.Refused(t, err, sinksafe.CodePathDenied, name)
		return readOnly
	}
	return writable
}

var defaultNames = []struct {
	kind  string
	want  treatment
	names string
}{
	{"version control logins", denied, ".netrc _netrc .git-credentials .config/git/credentials .config/gh/hosts.yml .hg/hgrc .subversion/auth/x"},
	{"package managers", denied, ".npmrc .pypirc .gem/credentials .cargo/credentials.toml .m2/settings.xml .gradle/gradle.properties .composer/auth.json"},
	{"clouds", denied, ".azure/accessTokens.json .config/gcloud/credentials.db .s3cfg .boto service-account.json client_secret_12.apps.json shop-firebase-adminsdk-a1.json"},
	{"containers", denied, ".docker/config.json .dockercfg .kube/config kubeconfig kubeconfig.bak prod.kubeconfig .config/containers/auth.json"},
	{"Terraform", denied, "terraform.tfstate terraform.tfstate.backup terraform.tfstate.1700000000.backup .terraformrc prod.tfvars .vault-token"},
	{"databases", denied, ".pgpass pgpass.conf .my.cnf .mylogin.cnf .pg_service.conf"},
	{"SSH keys", denied, "id_rsa id_ed25519 id_ecdsa_sk id_rsa_work id_rsa.txt ssh_host_rsa_key putty.ppk"},
	{"keystores", denied, "server.key server.pem privkey.pem ca-key.pem a.p12 a.pfx release.jks release.keystore a.kdbx .gnupg/x .password-store/x"},
	{"histories", denied, ".bash_history .zsh_history .psql_history .python_history .local/share/fish/fish_history"},
	{"agents' logins", denied, ".claude.json .claude/.credentials.json .codex/auth.json .gemini/oauth_creds.json .cache/huggingface/token"},
	{"environment files", denied, ".env .env.local .env-prod .env_test .env2 .envrc .envs/x prod.env app.env.local .env.local.php example.com.env .dev.vars"},
	{"backups", denied, ".env.bak prod.env.bak prod.env~ .netrc.old .pgpass.1 id_rsa.orig .prod.env.swp .npmrc.swp #prod.env# .ssh.bak/x .ssh.tar.gz .npmrc_backup " +
		".docker/config.json.bak .netrc.2026-01-02"},
	{"applications' secrets", denied, "secrets.yaml config/secrets.yaml k8s/secret.yml secrets.toml secrets.prod.yaml app.secrets.json .kamal/secrets .kamal/secrets-common " +
		".vscode/sftp.json sftp-config.json key.properties android/keystore.properties local.settings.json token.pickle wp-config.php work.ovpn"},
	{"environments by other names", denied, "env.production env.local env.prod.bak cypress.env.json http-client.private.env.json"},
	{"SSH keys by other names", denied, "github_rsa work-ed25519 gitlab_ecdsa.bak deploy_key"},
	{"secrets near translations and charts", denied, "locales/en/.env locales/keys/credentials.json en/credentials.json templates/id_rsa templates/app/secrets.yaml chart/secrets.yaml"},

	{"translations and charts", writable, "locales/en/credentials.json src/i18n/pt-BR/secrets.json translations/zh_Hans/secrets.yml chart/templates/secrets.yaml " +
		"charts/shop/templates/api/secret.yaml"},
	{"what only sounds secret", writable, "github_rsa.pub crypto_rsa/sign.go env.production.ts env.test.js secrets.go secrets.example.yaml secrets.schema.json " +
		"http-client.env.json .kamal/hooks.md gradle.properties wp-config-sample.php"},
	{"templates", writable, ".env.example .env.sample .env.template .env.dist .env.local.example .env-example example.env prod.env.example .npmrc.example terraform.tfvars.example"},
	{"source that looks alike", writable, ".environment.ts .envoy.yaml .env.d.ts env.go env/bin/activate prod.env.js credentials.go credentials/tls.go kubeconfig/load.go id_rsa_test.go " +
		"keystore.go history.md docs/config.json config auth.json settings.xml hosts.yml token kubeconfig.go service-account.yaml main.tf notes.bak v1.2"},
	{"public keys", writable, "id_rsa.pub id_ed25519-cert.pub ssh_host_rsa_key.pub cert.pem ca.pem fullchain.pem public_key.pem server.crt"},

	{"CI", readOnly, ".github/workflows/ci.yml .github/actions/a/action.yml .gitlab-ci.yml .circleci/config.yml Jenkinsfile azure-pipelines.yml .buildkite/pipeline.yml .gitea/workflows/a.yml"},
	{"editors", readOnly, ".vscode/tasks.json .vscode/settings.json a.code-workspace .idea/workspace.xml .zed/tasks.json .nvim.lua .dir-locals.el"},
	{"git hooks", readOnly, ".husky/pre-commit .githooks/pre-push .pre-commit-config.yaml lefthook.yml .lintstagedrc.json .gitconfig"},
	{"development containers", readOnly, ".devcontainer/devcontainer.json .devcontainer.json .gitpod.yml mise.toml"},
	{"start-up files", readOnly, ".bashrc .config/autostart/a.desktop .config/systemd/user/a.service Library/LaunchAgents/a.plist sitecustomize.py site-packages/a.pth"},
	{"agents' settings", readOnly, ".mcp.json .cursor/mcp.json .claude/settings.json .claude/hooks/a.sh .codex/config.toml .gemini/settings.json claude_desktop_config.json opencode.json"},

	{"what a person runs", writable, "Makefile package.json Dockerfile build.sh pyproject.toml main.go hooks/useTea.ts workflows/ci.yml tasks.json settings.json model.pth"},
	{"what nothing runs", writable, ".github/CODEOWNERS .github/ISSUE_TEMPLATE/bug.md .gitignore .editorconfig AGENTS.md .bashrc.bak Jenkinsfile.md .config/tea.toml"},
}

func TestDefaultNames(t *testing.T) {
	dir := allowlist.MustDir(t.TempDir())
	for _, row := range defaultNames {
		t.Run(row.kind, func(t *testing.T) {
			for name := range strings.FieldsSeq(row.names) {
				for _, spelling := range []string{name, "a/b/" + name, strings.ToUpper(name), name + ". "} {
					assert.Equal(t, row.want, accessTo(t, dir, spelling), spelling)
				}
			}
		})
	}
}

func TestAnExemptionLiftsEachDefault(t *testing.T) {
	root := t.TempDir()
	for _, row := range defaultNames {
		for name := range strings.FieldsSeq(row.names) {
			dir := allowlist.MustDir(root, allowlist.WithUnsafeExempt(name))
			assert.Equal(t, writable, accessTo(t, dir, name), name)
		}
	}
}

func TestAnExemptionOpensOnlyTheWayToItsNames(t *testing.T) {
	dir := allowlist.MustDir(t.TempDir(), allowlist.WithUnsafeExempt(".aws/config", "**/.github/workflows/*.yml", "*/.npmrc"))
	for _, row := range []struct {
		name, given string
		want        treatment
		programCode string // the refusal of Accept, if any
	}{
		{"an exempt credential", ".aws/config", writable, ""},
		{"its neighbour", ".aws/credentials", denied, sinksafe.CodePathDenied},
		{"its directory", ".aws", writable, sinksafe.CodePathDenied},
		{"an exempt workflow", ".github/workflows/a.yml", writable, ""},
		{"a script beside it", ".github/workflows/a.sh", readOnly, sinksafe.CodePathDenied},
		{"the workflows' directory", ".github/workflows", writable, sinksafe.CodePathDenied},
		{"the same with a slash", ".github/workflows/", writable, sinksafe.CodePathDenied},
		{"below a wildcard", "web/.npmrc", writable, ""},
		{"a denied directory that the wildcard matches", ".git/.npmrc", denied, sinksafe.CodePathDenied},
		{"another default", ".env", denied, sinksafe.CodePathDenied},
	} {
		t.Run(row.name, func(t *testing.T) {
			assert.Equal(t, row.want, accessTo(t, dir, row.given))
			_, err := dir.Accept(row.given)
			assert.Equal(t, row.programCode, sinksafe.Code(err))
		})
	}
}

func TestDefaultsSeeWhereTheRootIs(t *testing.T) {
	for _, row := range []struct {
		root, name string
		want       treatment
	}{
		{".docker", "config.json", denied},
		{".config", "gh/hosts.yml", denied},
		{".aws", "credentials", denied},
		{".ssh", "id_rsa", denied},
		{".github", "workflows/ci.yml", readOnly},
		{".github/workflows", "ci.yml", readOnly},
		{".vscode", "tasks.json", readOnly},
		{".git/hooks", "pre-commit", readOnly},
		{".github", "CODEOWNERS", writable},
		{".aws", "notes.txt", writable},
		{".claude/worktrees/tea", "main.go", writable},
		{".claude/worktrees/tea", ".claude/settings.json", readOnly},
		{"prod.env/app", "main.go", writable},
	} {
		t.Run(row.root+"/"+row.name, func(t *testing.T) {
			top := testenv.Tree(t, map[string]string{row.root + "/": "", "alias": "-> " + row.root})
			for _, root := range []string{row.root, "alias"} {
				dir := allowlist.MustDir(filepath.Join(top, root))
				assert.Equal(t, row.want, accessTo(t, dir, row.name), root)
			}
		})
	}
}

func TestDefaultsHoldThroughSymlinks(t *testing.T) {
	dir := allowlist.MustDir(testenv.Tree(t, map[string]string{
		".github/workflows/ci.yml": "", ".docker/config.json": "", ".netrc": "",
		"gh": "-> .github", "ci.yml": "-> .github/workflows/ci.yml", "d": "-> .docker", ".env.example": "-> .netrc",
	}))
	for _, row := range []struct {
		name, given string
		want        treatment
	}{
		{"a new workflow", "gh/workflows/new.yml", readOnly},
		{"a symlink to a workflow", "ci.yml", readOnly},
		{"beside the workflows", "gh/CODEOWNERS", writable},
		{"a login", "d/config.json", denied},
		{"a login named as a template", ".env.example", denied},
	} {
		t.Run(row.name, func(t *testing.T) {
			assert.Equal(t, row.want, accessTo(t, dir, row.given))
		})
	}
}

func TestDefaultsHoldThroughHardLinks(t *testing.T) {
	top := testenv.Tree(t, map[string]string{
		"store/lib.js": "", "app/.env": "", "app/private/deep/pay.txt": "", "app/.vscode/tasks.json": "", "app/a.txt": "", "app/later.txt": "",
	})
	dir := allowlist.MustDir(filepath.Join(top, "app"), allowlist.WithDeny("private"))
	for _, row := range []struct {
		name, original string
		want           treatment
	}{
		{"lib.js", "store/lib.js", writable},
		{"b.txt", "app/a.txt", writable},
		{"notes.txt", "app/.env", denied},
		{"pay.txt", "app/private/deep/pay.txt", denied},
		{"tasks.json", "app/.vscode/tasks.json", readOnly},
	} {
		require.NoError(t, os.Link(filepath.Join(top, row.original), filepath.Join(top, "app", row.name)))
		assert.Equal(t, row.want, accessTo(t, dir, row.name), row.name)
	}

	require.NoError(t, os.Remove(filepath.Join(top, "app/.env")))
	assert.Equal(t, writable, accessTo(t, dir, "notes.txt"), "it has no other name")
}

func TestAProgramCannotWriteWhatOthersRun(t *testing.T) {
	dir := allowlist.MustDir(testenv.Tree(t, map[string]string{"staged/workflows/ci.yml": ""}))
	move := allowlist.Program{Name: "mv", Operands: []allowlist.Arg{allowlist.PathArg(), allowlist.WritableArg()}}
	commands := allowlist.MustCommands(dir, []allowlist.Program{move})
	for _, row := range []struct{ name, given, code string }{
		{"a workflow", ".github/workflows/ci.yml", sinksafe.CodePathDenied},
		{"an agent's settings", ".mcp.json", sinksafe.CodePathDenied},
		{"the workflows' parent", ".github", sinksafe.CodePathDenied},
		{"a parent in another letter case", "app/.Config", sinksafe.CodePathDenied},
		{"beside the workflows", ".github/ISSUE_TEMPLATE", ""},
		{"a parent that is an ordinary word", "Library", ""},
		{"what a person runs", "Makefile", ""},
	} {
		t.Run(row.name, func(t *testing.T) {
			_, err := commands.Check("mv staged " + row.given)
			assert.Equal(t, row.code, sinksafe.Code(err))
			_, err = dir.Accept(row.given)
			assert.Equal(t, row.code, sinksafe.Code(err))
		})
	}
}
