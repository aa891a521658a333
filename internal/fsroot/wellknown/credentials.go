package wellknown

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// The well-known homes of credentials. Where a whole directory is listed, the files in it
// are listed as well, for a root that is that directory.
const (
	versionControlLogins = `
		.git .git/config .git-credentials .config/git/credentials .gitcookies .netrc _netrc .authinfo .authinfo.gpg
		.hg/hgrc .subversion/auth .cvspass .p4tickets gh/hosts.yml .config/hub glab-cli/config.yml`

	packageManagerLogins = `
		.npmrc .yarnrc .yarnrc.yml .bunfig.toml .pypirc pip.conf pip.ini pypoetry/auth.toml .local/share/uv/credentials .condarc
		.gem/credentials .local/share/gem/credentials .bundle/config .cargo/credentials .cargo/credentials.toml
		.m2/settings.xml .m2/settings-security.xml .gradle/gradle.properties .ivy2/.credentials .sbt/.credentials
		.composer/auth.json composer/auth.json .nuget/NuGet/NuGet.Config .config/NuGet/NuGet.Config Roaming/NuGet/NuGet.Config
		.hex/hex.config .pub-cache/credentials.json pub-credentials.json`

	cloudLogins = `
		.aws .aws/credentials .aws/config .aws/sso .aws/cli .boto .s3cfg .passwd-s3fs rclone.conf .mc/config.json
		.azure .azure/accessTokens.json msal_token_cache.* service_principal_entries.json *.publishsettings
		.config/gcloud .gsutil gcloud/credentials.db gcloud/access_tokens.db gcloud/legacy_credentials application_default_credentials.json
		credentials.json client_secret*.json service-account*.json service_account*.json serviceAccountKey*.json *-firebase-adminsdk-*.json
		.oci .aliyun .bluemix doctl/config.yaml hcloud/cli.toml openstack/clouds.yaml .databrickscfg .snowflake .snowsql/config
		.fly/config.yml .netlify/config.json netlify/config.json com.vercel.cli .wrangler/config .cloudflared
		configstore/firebase-tools.json .config/stripe .sentryclirc .kaggle`

	containerLogins = `
		.docker/config.json .dockercfg .dockerconfigjson containers/auth.json helm/registry/config.json helm/repositories.yaml
		.kube .kube/config kubeconfig.yaml kubeconfig.yml *.kubeconfig k3s.yaml .talos/config
		kubernetes/admin.conf kubernetes/super-admin.conf kubernetes/kubelet.conf run/secrets`

	infrastructureState = `
		*.tfstate *.tfvars *.tfvars.json .terraformrc terraform.rc credentials.tfrc.json .tofurc
		.vault-token .vault_pass .vault_pass.txt .vault-password .vault_password sops/age/keys.txt`

	databaseLogins = `
		.pgpass pgpass.conf .pg_service.conf .my.cnf .mylogin.cnf .odbc.ini .mongorc.js .mongoshrc.js .mongodb
		.cassandra/cqlshrc .cassandra/credentials .dbt/profiles.yml .dbeaver/credentials-config.json`

	keyStores = `
		.ssh ssh_host_*_key *.ppk .gnupg secring.gpg private-keys-v1.d .password-store
		*.p8 *.p12 *.pfx *.pkcs12 *.jks *.jceks *.bks *.keystore *.kdbx *.keytab *.keychain *.keychain-db
		.local/share/keyrings .local/share/kwalletd .pki/nssdb .config/op .htpasswd .htdigest etc/shadow etc/gshadow`

	mailAndBrowserLogins = `
		.msmtprc .fetchmailrc .smbcredentials .mozilla .thunderbird Firefox/Profiles key4.db
		.config/google-chrome .config/chromium .config/BraveSoftware .config/microsoft-edge Google/Chrome/Default`

	histories = `
		.history .histfile .sh_history .ash_history .bash_history .bash_sessions .zsh_history .zsh_sessions .zhistory fish_history
		ConsoleHost_history.txt .local/share/atuin .python_history .node_repl_history .irb_history .pry_history .php_history .Rhistory
		.psql_history .mysql_history .mariadb_history .sqlite_history .duckdb_history .rediscli_history .dbshell .lesshst .viminfo`

	agentLogins = `
		.claude.json .credentials.json .codex/auth.json .gemini/oauth_creds.json .qwen/oauth_creds.json opencode/auth.json
		.config/github-copilot github-copilot/apps.json github-copilot/hosts.json .mcp-auth goose/secrets.yaml io.datasette.llm/keys.json
		.huggingface/token huggingface/token huggingface/stored_tokens`

	environmentFiles = `
		*.env *.env.local *.env.dev *.env.development *.env.test *.env.staging *.env.prod *.env.production *.env.secret *.env.secrets
		.env[^a-z]* .envrc* .envs .envfile .envvars .envlocal .envdev .envprod .environment .flaskenv .Renviron .dev.vars*
		env.local env.dev env.development env.staging env.prod env.production env.secret env.secrets
		cypress.env.json *.private.env.json`

	applicationSettings = `
		.secrets .secrets.toml .secrets.yaml .secrets.yml .secrets.json .kamal/secrets* local.settings.json wp-config.php
		secrets.json secrets.yaml secrets.yml secrets.toml secrets.ini secrets.properties secret.json secret.yaml secret.yml
		secrets.*.json secrets.*.yaml secrets.*.yml *.secrets.json *.secrets.yaml *.secrets.yml credentials.yaml credentials.yml
		key.properties keystore.properties signing.properties token.pickle token.pkl`

	remoteLogins = `
		sftp.json sftp-config.json .ftpconfig .remote-sync.json .vscode/ftp-sync.json filezilla/sitemanager.xml *.ovpn wg[0-9].conf`

	sshKeyNames = `id_rsa* id_dsa* id_ecdsa* id_ed25519*`

	// These hold a private key, unless their name says that it is a public one.
	keyExtensions = `*.pem *.key`

	// A directory with one of these names is a package of source.
	filesOnly = `kubeconfig talosconfig deploy_key deploy-key`
)

var (
	credentials = newNameSet(versionControlLogins, packageManagerLogins, cloudLogins, containerLogins, infrastructureState,
		databaseLogins, keyStores, mailAndBrowserLogins, histories, agentLogins, environmentFiles,
		applicationSettings, remoteLogins, sshKeyNames, keyExtensions)
	credentialFiles = newNameSet(filesOnly)

	// A template is there to be shared, as in .env.example and sample.env.
	templateName = regexp.MustCompile(`(^|[._-])(example|sample|template|tmpl|tpl|dist|schema)(\.env|\.tfvars)?$|^secrets\.(example|sample|template|dist|schema)\.[a-z]+$`)

	// The source and the pages that are about a key, and the types of an environment.
	sourceName = regexp.MustCompile(`^id_.*\.(pub|go|rs|c|h|cc|cpp|py|rb|js|ts|java|cs|php|sh|md|rst|html)$|\.d\.ts$`)

	// People name an SSH key after its use and its algorithm, as in github_rsa.
	keyAlgorithms = strings.Fields("rsa dsa ecdsa ed25519")

	// A translation or a chart's template can be named after its subject.
	subjectName            = regexp.MustCompile(`^(credentials|secrets?)\.(json|ya?ml)$`)
	languageTag            = regexp.MustCompile(`^[a-z]{2}([_-][a-z0-9]{2,4}){0,2}$`)
	translationDirectories = strings.Fields("locale locales _locales i18n l10n translations")
	chartDirectories       = strings.Fields("chart charts helm")

	publicKeyWords   = strings.Fields("pub public pubkey publickey")
	certificateWords = strings.Fields("ca cacert cacerts cert certs certificate crt csr crl chain fullchain dhparam dhparams")
	privateKeyWords  = strings.Fields("priv private privkey privatekey secret")
	wordSeparator    = regexp.MustCompile(`[^a-z]+`)
)

// HoldsCredentials reports whether name, in the directory whose parts are parents, is a
// well-known home of credentials or a backup of one.
func HoldsCredentials(parents []string, name string) bool {
	if isSwapFile(name) && isSecret(credentials, parents, name[1:]) {
		return true
	}
	return isSecret(credentials, parents, name)
}

// HoldsCredentialsIfFile is like [HoldsCredentials], for the few names that are harmless
// as those of directories.
func HoldsCredentialsIfFile(name string) bool {
	return isSecret(credentialFiles, nil, name) || endsInKeyAlgorithm(name)
}

// endsInKeyAlgorithm reports whether name is like github_rsa, or is a backup of such a name.
func endsInKeyAlgorithm(name string) bool {
	for name != "" {
		separator := strings.LastIndexAny(name, "_-")
		if separator > 0 && slices.Contains(keyAlgorithms, name[separator+1:]) {
			return true
		}
		name = original(name)
	}
	return false
}

// isSecret reports whether name, or a name that it is a backup of, is in the set and is no exception.
func isSecret(set nameSet, parents []string, name string) bool {
	for name != "" {
		if set.has(parents, name) {
			return !isHarmless(name) && !isAboutSecrets(parents, name)
		}
		name = original(name)
	}
	return false
}

// isHarmless reports whether a name that matches a pattern says that it holds no secret.
func isHarmless(name string) bool {
	return templateName.MatchString(name) || sourceName.MatchString(name) || isPublicKey(name)
}

// isAboutSecrets reports whether a file's place makes it a translation or a Helm template,
// as with locales/en/credentials.json and templates/secrets.yaml.
func isAboutSecrets(parents []string, name string) bool {
	if len(parents) == 0 || !subjectName.MatchString(name) {
		return false
	}
	parent := parents[len(parents)-1]
	grandparent := ""
	if len(parents) > 1 {
		grandparent = parents[len(parents)-2]
	}
	if slices.Contains(translationDirectories, grandparent) && languageTag.MatchString(parent) {
		return true
	}
	belowChartTemplates := grandparent == "templates" && containsAny(parents, chartDirectories)
	inTemplates := parent == "templates" || belowChartTemplates
	return inTemplates && path.Ext(name) != ".json"
}

// isPublicKey reports whether the name of a .pem or .key file says that it is a public key or a certificate.
func isPublicKey(name string) bool {
	extension := path.Ext(name)
	if extension != ".pem" && extension != ".key" {
		return false
	}
	words := wordSeparator.Split(strings.TrimSuffix(name, extension), -1)
	mayBePrivate := extension == ".key" || slices.Contains(words, "key") // as ca.key and cert-key.pem are
	switch {
	case containsAny(words, privateKeyWords):
		return false
	case containsAny(words, publicKeyWords):
		return true
	default:
		return !mayBePrivate && containsAny(words, certificateWords)
	}
}

func containsAny(words, wanted []string) bool {
	for _, word := range words {
		if slices.Contains(wanted, word) {
			return true
		}
	}
	return false
}
