package sink_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/param"
	"github.com/sinksafe/sinksafe/sink"
)

// printTransport stands in for package smtp, or for a provider's API.
type printTransport struct{}

func (printTransport) Send(_ context.Context, m sink.Message) error {
	_, err := fmt.Printf("to %s: %s: %s\n", m.To, m.Subject, m.Body)
	return err
}

func ExampleMail() {
	colleagues := allowlist.MustRecipients("@shop.example")
	note := param.MustTextTemplate("The assistant says: {{.}}")
	mail := sink.NewMail("Shop <help@shop.example>", printTransport{})
	grant := capability.New(mail.AllowSend(colleagues), mail.AllowBody(note))

	send := func(address, subject, text string) error {
		to, err := colleagues.Check([]string{address}, nil, nil)
		if err != nil {
			return err
		}
		body, err := note.Bind(text)
		if err != nil {
			return err
		}
		return mail.Send(context.Background(), grant, to, subject, body)
	}

	if err := send("ann@shop.example", "Stock", "We are out of tea."); err != nil {
		log.Fatal(err)
	}
	fmt.Println(send("eve@spy.example", "Stock", "We are out of tea."))
	fmt.Println(send("ann@shop.example", "Stock\r\nBcc: eve@spy.example", "We are out of tea."))
	// Output:
	// to [ann@shop.example]: Stock: The assistant says: We are out of tea.
	// the recipient "eve@spy.example" is not allowed; use an address that ends in @shop.example
	// the subject must be one line of plain text
}
