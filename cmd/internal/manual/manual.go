// Package manual makes man pages and shell completions from the flag definitions.
package manual

import (
	"bytes"
	"cmp"
	"embed"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/elmpipe/elmpipe/cmd/internal/app"
)

//go:embed templates
var sources embed.FS

// lead matches the part of a flag's help that fits a completion menu: all before its details.
var lead = regexp.MustCompile(`^(CSV: )?[^:;(]*[^:;( ]`)

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"join":  strings.Join,
	"flags": flagsOf,
	"takes": takes,
	"roff":  roff,
	"zsh":   strings.NewReplacer(`'`, `'\''`, `\`, `\\`, `[`, `\[`, `]`, `\]`, `:`, `\:`).Replace,
	"fish":  strings.NewReplacer(`'`, `\'`, `\`, `\\`).Replace,
	"brief": lead.FindString,
	"bare":  func(name string) string { return strings.TrimLeft(name, "-") },
}).ParseFS(sources, "templates/*"))

// page is what a template sees.
type page struct {
	app.Reference
	Version, Date string
	// Programs are the binaries, elmpipe among them.
	Programs []string
	// Command is the page's subject, if that is one command.
	Command app.CommandDoc
}

// Standalone says whether the command has a binary of its own.
func (p page) Standalone() bool { return slices.Contains(p.Programs, p.Command.Name) }

// Files returns the pages and completions by their paths under share/, where man and the shells look.
func Files(reference app.Reference, programs []string, version, date string) (files map[string][]byte, err error) {
	files = map[string][]byte{}
	render := func(path, template string, p page) {
		var text bytes.Buffer
		err = cmp.Or(err, templates.ExecuteTemplate(&text, template, p))
		files[path] = text.Bytes()
	}
	p := page{Reference: reference, Version: version, Date: date, Programs: programs}
	render("man/man1/"+p.Name+".1", "toolbox.man", p)
	render("zsh/site-functions/_"+p.Name, "completion.zsh", p)
	render("fish/vendor_completions.d/"+p.Name+".fish", "toolbox.fish", p)
	for _, name := range programs { // bash, like fish, loads the file that is named as the program
		render("bash-completion/completions/"+name, "completion.bash", p)
	}
	for _, c := range reference.Commands {
		p.Command = c
		render("man/man1/"+p.Name+"-"+c.Name+".1", "command.man", p)
		if p.Standalone() {
			render("man/man1/"+c.Name+".1", "command.man", p)
			render("fish/vendor_completions.d/"+c.Name+".fish", "stage.fish", p)
		}
	}
	return files, err
}

// flagsOf lists all that can be completed after a command.
func flagsOf(c app.CommandDoc) (flags []app.FlagDoc) {
	for _, group := range c.Groups {
		flags = append(flags, group.Flags...)
	}
	return append(flags,
		app.FlagDoc{Names: []string{"--help"}, Help: "explain the command"},
		app.FlagDoc{Names: []string{"--version"}, Help: "show the version"})
}

// takes says what kind of value a placeholder stands for.
func takes(placeholder string) string {
	switch placeholder {
	case "FILE", "MODEL":
		return "file"
	case "FOLDER":
		return "folder"
	}
	return "text"
}

// roff escapes one line so that it shows as typed, even if it starts with a dot.
func roff(line string) string {
	return `\&` + strings.NewReplacer(`\`, `\e`, `-`, `\-`, `'`, `\(aq`, "`", `\(ga`, `"`, `\(dq`).Replace(line)
}
