package main

import (
	"fmt"
	"net/url"

	"toolgate.example/toolgate/internal/admin"
	"toolgate.example/toolgate/policy/decision"
)

type approvalsCommand struct {
	adminFlags
	List     listApprovals    `cmd:"" default:"withargs" help:"List approvals, with their arguments."`
	Show     showApproval     `cmd:"" help:"Print one approval."`
	Approve  approveCall      `cmd:"" help:"Admit the call, once."`
	Deny     denyCall         `cmd:"" help:"Refuse the call."`
	Withdraw withdrawApproval `cmd:"" help:"Take back an approval that has not been used, and refuse the call."`
}

type listApprovals struct {
	listFilter
	State decision.State `default:"pending" help:"Which to list (${default})."`
}

func (c *listApprovals) Run(parent *approvalsCommand) error {
	return printList(&parent.adminFlags, "approvals", c.State, &c.listFilter, printApproval)
}

type showApproval struct {
	ID string `arg:"" help:"The approval's id."`
}

func (c *showApproval) Run(parent *approvalsCommand) error {
	return printItem(&parent.adminFlags, "approvals/"+url.PathEscape(c.ID), nil, printApproval)
}

type answerFlags struct {
	ID     string `arg:"" help:"The approval's id."`
	Reason string `placeholder:"TEXT" help:"Why."`
}

func (f *answerFlags) send(parent *approvalsCommand, action string) error {
	path := "approvals/" + url.PathEscape(f.ID) + "/" + action
	return post(&parent.adminFlags, path, admin.Answer{Reason: f.Reason}, printApproval)
}

type (
	approveCall      struct{ answerFlags }
	denyCall         struct{ answerFlags }
	withdrawApproval struct{ answerFlags }
)

func (c *approveCall) Run(parent *approvalsCommand) error      { return c.send(parent, "approve") }
func (c *denyCall) Run(parent *approvalsCommand) error         { return c.send(parent, "deny") }
func (c *withdrawApproval) Run(parent *approvalsCommand) error { return c.send(parent, "withdraw") }

func printApproval(a decision.Approval) {
	fmt.Println(escaped(string(a.State) + " " + a.ID))
	printSubject(a.Subject)
	printField("decision", a.DecisionID)
	printField("message", a.Message)
	printField("asked", timestamp(a.Requested))
	printField("expires", timestamp(a.Expires))
	printField("answered by", a.AnsweredBy)
	printField("withdrawn", withdrawal(&a))
	printLines("reason", a.Reason)
	printArguments(a.Arguments)
}

func withdrawal(a *decision.Approval) string {
	if a.WithdrawnFrom == "" {
		return ""
	}
	return "the approval of " + a.WithdrawnFrom
}
