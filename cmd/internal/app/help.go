package app

import (
	"cmp"
	"fmt"
	"io"
	"runtime/debug"
	"strings"

	"github.com/urfave/cli/v2"
)

// version is set by the linker in a release archive.
var version string

const (
	helpWidth  = 100
	flagColumn = 32

	toolboxSummary = "clustering as Unix filters over Apache Arrow"
	toolboxExample = "normalize --auto < customers.csv | elm-embed | kmedoids -k 4 --save-model segments.json | elmpipe describe"
	exitCodes      = "Exit codes: 0 success, 1 bad data or I/O, 2 bad usage, 3 a quality gate failed.\n"
)

// toolboxHelp is the template of a cli.App.
const toolboxHelp = `{{.Name}}: {{.Usage}}

Usage:
  {{.Name}} COMMAND [flags]

Commands:
{{- range .VisibleCommands}}{{if ne .Name "help"}}
  {{printf "%-11s" .Name}} {{.Usage}}
{{- end}}{{end}}

A stage that fits buffers its input, on disk once it is large; apply and convert stream.
See {{.Name}} COMMAND --help, and {{.Name}} --version.

Example:
  ` + toolboxExample + "\n\n" + exitCodes

// commandHelp is the template of a cli.Command. It groups the flags itself, since cli would sort the
// groups and their flags by name, and not by importance.
const commandHelp = `{{.Name}}: {{.Usage}}

Usage:
  {{.UsageText}}

{{.Description}}
{{range groups .VisibleFlags}}
{{.Title}}:
{{range .Flags}}{{flagHelp .}}{{end}}
{{- end}}
` + exitCodes

// cli keeps these settings in variables of its package.
func init() {
	cli.VersionFlag = &cli.BoolFlag{Name: "version"} // without -v, which users would take for "verbose"
	cli.VersionPrinter = func(ctx *cli.Context) {
		_, _ = fmt.Fprintln(ctx.App.Writer, ctx.App.Name, ctx.App.Version) // it is a buffer
	}
	cli.SuggestDidYouMeanTemplate = "%s"
	cli.HelpPrinter = func(w io.Writer, template string, data any) {
		cli.HelpPrinterCustom(w, template, data, map[string]any{"groups": groupDocs, "flagHelp": flagHelp})
	}
}

func versionName() string {
	built := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok {
		built = cmp.Or(info.Main.Version, built)
	}
	return cmp.Or(version, built)
}

func flagHelp(flag FlagDoc) string {
	lead := strings.TrimSpace(strings.Join(flag.Names, ", ") + " " + flag.Placeholder)
	return wrap("  "+lead+" ", flag.Help, flagColumn)
}

// wrap fills lines from column indent on. The first starts with lead.
func wrap(lead, text string, indent int) string {
	var b strings.Builder
	line := fmt.Sprintf("%-*s", indent, lead)
	for _, word := range strings.Fields(text) {
		if len(line)+len(word) > helpWidth {
			b.WriteString(strings.TrimRight(line, " ") + "\n")
			line = strings.Repeat(" ", indent)
		}
		line += word + " "
	}
	return b.String() + strings.TrimRight(line, " ") + "\n"
}
