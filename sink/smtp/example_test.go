package smtp_test

import (
	"context"
	"log"
	"os"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/param"
	"github.com/sinksafe/sinksafe/sink"
	"github.com/sinksafe/sinksafe/sink/smtp"
)

func ExampleNew() {
	server, err := smtp.New("smtp.example.com:587", smtp.WithLogin("help", os.Getenv("SMTP_PASSWORD")))
	if err != nil {
		log.Fatal(err)
	}
	mail := sink.NewMail("Shop <help@shop.example>", server)
	colleagues, note := allowlist.MustRecipients("@shop.example"), param.MustTextTemplate("The assistant says: {{.}}")
	grant := capability.New(mail.AllowSend(colleagues), mail.AllowBody(note))

	// The address, the text and the subject may all come from the model.
	to, err := colleagues.Check([]string{"ann@shop.example"}, nil, nil)
	if err != nil {
		log.Fatal(err)
	}
	body, err := note.Bind("We are out of tea.")
	if err != nil {
		log.Fatal(err)
	}
	if err := mail.Send(context.Background(), grant, to, "Stock", body); err != nil {
		log.Fatal(err)
	}
}
