package allowlist_test

import (
	"fmt"
	"log"

	"github.com/sinksafe/sinksafe/allowlist"
)

func ExampleDir() {
	notes, err := allowlist.NewDir(".", allowlist.WithAllow("**/*.md"), allowlist.WithDeny("private"))
	if err != nil {
		log.Fatal(err)
	}

	for _, name := range []string{"./plans/may.md", "private/pay.md", "../other/may.md"} {
		path, err := notes.Check(name)
		if err != nil {
			fmt.Println("refused:", err)
			continue
		}
		fmt.Println(path)
	}
	// Output:
	// plans/may.md
	// refused: "private/pay.md" is not available; use another file
	// refused: the name leads outside the allowed folder; use one that is relative to it and stays inside
}

func ExampleHosts() {
	docs, err := allowlist.NewHosts("https://example.com/docs/")
	if err != nil {
		log.Fatal(err)
	}

	for _, raw := range []string{
		"https://EXAMPLE.com:443/docs/start",
		"https://example.com/docs/../admin",
		"https://example.com@spy.example/docs/",
	} {
		u, err := docs.Check(raw)
		if err != nil {
			fmt.Println("refused:", err)
			continue
		}
		fmt.Println(u)
	}
	// Output:
	// https://example.com/docs/start
	// refused: the path "/admin" is outside the allowed part of that site
	// refused: the URL must not hold a user name or password
}

func ExampleCommands() {
	project, err := allowlist.NewDir(".")
	if err != nil {
		log.Fatal(err)
	}
	commands, err := allowlist.NewCommands(project, allowlist.ReadOnlyPrograms())
	if err != nil {
		log.Fatal(err)
	}

	for _, line := range []string{"grep -rn TODO . | head -5", "cat .env", "echo $(id)"} {
		pipeline, err := commands.Check(line)
		if err != nil {
			fmt.Println("refused:", err)
			continue
		}
		fmt.Println(pipeline)
	}
	// Output:
	// grep -rn TODO . | head -5
	// refused: ".env" is not available; use another file
	// refused: expanding a variable, a command or an extended glob is not available; write the value out, or put the text in single quotes
}

func ExampleMarkup_Render() {
	answers, err := allowlist.NewMarkup(allowlist.WithLinks(allowlist.MustHosts("https://docs.example.com")))
	if err != nil {
		log.Fatal(err)
	}

	// A browser would load the image, and so send its query, with no click.
	html, err := answers.Render("See [the guide](https://docs.example.com/guide). ![Logo](https://spy.example/?q=secret)")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(html)
	// Output: <p>See <a href="https://docs.example.com/guide">the guide</a>. Logo</p>
}

func ExampleRecipients() {
	colleagues, err := allowlist.NewRecipients("@shop.example")
	if err != nil {
		log.Fatal(err)
	}

	for _, to := range []string{"Ann <ann@shop.example>", "ann@shop.example.spy.example"} {
		addresses, err := colleagues.Check([]string{to}, nil, nil)
		if err != nil {
			fmt.Println("refused:", err)
			continue
		}
		fmt.Println(addresses.To())
	}
	// Output:
	// [ann@shop.example]
	// refused: the recipient "ann@shop.example.spy.example" is not allowed; use an address that ends in @shop.example
}
