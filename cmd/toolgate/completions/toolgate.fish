complete -c toolgate -a '(toolgate candidates -- (commandline -opc)[2..-1] (commandline -ct | string collect -a))'
