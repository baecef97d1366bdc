# frozen_string_literal: true

require "fileutils"
require "json"

module Package
  # Copies the shared libraries that a program needs from a conda-forge installation, with their licences.
  class BundledLibraries
    TERMINALS = "{alacritty,ansi,foot,gnome,konsole,linux,putty,rxvt,screen,st,tmux,vt100,vt220,vte,wezterm,xterm}" \
                "{,-256color,-direct,.xterm-256color}"
    # Terminals that call themselves by another name than ncurses does.
    TERMINAL_ALIASES = { "xterm-kitty" => "kitty", "xterm-ghostty" => "ghostty", "rxvt-unicode" => "rxvt",
                         "rxvt-unicode-256color" => "rxvt-256color" }.freeze

    def initialize(prefix)
      @folder = File.join(File.realpath(prefix), "lib")
      @packages = Dir.glob("conda-meta/*.json", base: prefix).map { JSON.parse(File.read(File.join(prefix, _1))) }
    end

    # They go to lib/ beside the program.
    def bundle(program, licence_folder)
      names = needed_by(program)
      destination = File.join(File.dirname(program), "lib")
      FileUtils.mkdir_p([destination, licence_folder])
      FileUtils.cp(names.map { File.join(@folder, _1) }, destination)
      rows = names.group_by { package_of(_1) }.map { |package, files| credit(package, files, licence_folder) }
      File.write(File.join(licence_folder, "README.md"), <<~TEXT)
        # Bundled libraries

        These are conda-forge's builds, as shared libraries that you can replace. Each folder here has one's licence.

        | Package | Version | Licence | Source | Files |
        |---|---|---|---|---|
        #{rows.sort.join("\n")}
      TEXT
    end

    # ncurses reads a terminal's description from a folder named by the code of its first letter.
    def bundle_terminals(destination)
      known = Dir.glob("#{@folder}/../share/terminfo/*/*").to_h { [File.basename(_1), _1] }
      usual = known.keys.select { File.fnmatch?(TERMINALS, _1, File::FNM_EXTGLOB) }.to_h { [_1, _1] }
      usual.merge(TERMINAL_ALIASES).each do |name, source|
        folder = File.join(destination, name.ord.to_s(16))
        FileUtils.mkdir_p(folder)
        FileUtils.cp(known.fetch(source), File.join(folder, name))
      end
    end

    private

    def needed_by(program)
      listing = IO.popen({ "LD_LIBRARY_PATH" => @folder }, ["ldd", program]).read
      listing.scan(%r{^\s*(\S+) => #{Regexp.escape(@folder)}/}).flatten
    end

    def package_of(name)
      @packages.find { _1.fetch("files").include?("lib/#{name}") } or abort "no package has #{name}"
    end

    def credit(package, files, licence_folder)
      info = File.join(package.fetch("extracted_package_dir"), "info")
      FileUtils.cp_r(File.join(info, "licenses"), File.join(licence_folder, package.fetch("name")))
      home = JSON.parse(File.read(File.join(info, "about.json"))).fetch("home")
      "| #{[*package.values_at("name", "version", "license"), home, files.join(", ")].join(" | ")} |"
    end
  end
end
