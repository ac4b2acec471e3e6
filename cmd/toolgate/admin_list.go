package main

import (
	"fmt"
	"net/url"

	"toolgate.example/toolgate/policy/decision"
)

// listFilter are the flags that narrow a list. They ignore the environment, where TOOLGATE_PACK is a file.
type listFilter struct {
	Caller string `env:"-" placeholder:"ID" help:"Only this caller's."`
	Tool   string `env:"-" placeholder:"NAME" help:"Only this tool's."`
	Pack   string `env:"-" placeholder:"NAME" help:"Only this pack's."`
}

func (f *listFilter) query() url.Values {
	query := url.Values{}
	setGiven(query, "caller", f.Caller)
	setGiven(query, "tool", f.Tool)
	setGiven(query, "pack", f.Pack)
	return query
}

func setGiven(query url.Values, name, value string) {
	if value != "" {
		query.Set(name, value)
	}
}

// An adminList is a route of the admin API that answers in pages.
type adminList struct {
	flags *adminFlags
	path  string
	query url.Values
	most  int // items to read; zero for all
}

// eachPage visits a list a page at a time, since all of its items may not fit in memory.
func eachPage[T any](list adminList, visit func([]T) error) error {
	client, closeClient, err := list.flags.open()
	if err != nil {
		return err
	}
	defer closeClient()
	for read := 0; ; {
		page, err := callAdmin[decision.Page[T]](client, list.path+"?"+list.query.Encode(), nil)
		if err != nil {
			return err
		}
		if list.most > 0 && read+len(page.Items) >= list.most {
			return visit(page.Items[:list.most-read])
		}
		if err := visit(page.Items); err != nil || page.Next == "" {
			return err
		}
		read += len(page.Items)
		list.query.Set("cursor", page.Next)
	}
}

func eachItem[T any](list adminList, visit func(T) error) error {
	return eachPage(list, func(items []T) error {
		for _, item := range items {
			if err := visit(item); err != nil {
				return err
			}
		}
		return nil
	})
}

func printList[T any](f *adminFlags, kind string, state decision.State, filter *listFilter, show func(T)) error {
	list := adminList{flags: f, path: kind, query: filter.query()}
	list.query.Set("state", string(state))
	if f.JSON {
		return printListAsJSON[T](list)
	}
	count := 0
	err := eachItem(list, func(item T) error {
		if count > 0 {
			fmt.Println()
		}
		count++
		show(item)
		return nil
	})
	if err == nil && count == 0 {
		fmt.Printf("no %s %s\n", state, kind)
	}
	return err
}

// printListAsJSON prints all pages as one. After an error the JSON is left
// unfinished, so that no program takes it for the whole list.
func printListAsJSON[T any](list adminList) error {
	const opening = `{"items":[`
	before := opening
	err := eachItem(list, func(item T) error {
		text, err := escapedJSON(item)
		if err != nil {
			return err
		}
		_, err = fmt.Print(before + text)
		before = ","
		return err
	})
	if err != nil {
		return err
	}
	if before == opening {
		fmt.Print(opening)
	}
	_, err = fmt.Println("]}")
	return err
}
