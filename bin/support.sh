# shellcheck shell=bash
# What the scripts in bin/ share. They source it, and then run from the project's root.
set -euo pipefail
shopt -s extglob
cd "$(dirname "${BASH_SOURCE[0]}")/.."

root=$PWD
# Runtimes and tools are big, so all checkouts share them.
cache=${SLOTLIGHT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/slotlight}

fail() {
    echo "$(basename "$0"): $*" >&2
    exit 2
}

install_packages() {
    local package missing=() as_root=()
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian, so make sure yourself that you have: $*" >&2
        return
    fi
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}" >&2
    # One broken third-party source must not stop the install.
    "${as_root[@]}" apt-get update -qq >&2 || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# Installs conda-forge's packages into the folder $1, unless it has just those.
install_conda() {
    local prefix=$1
    shift
    [[ -f $prefix/.packages && $(<"$prefix/.packages") == "$*" ]] && return
    command -v micromamba >/dev/null || fail "$* comes from conda-forge: install micromamba"
    echo "Installing $*" >&2
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2 ||
        fail "cannot install $*"
    echo "$*" >"$prefix/.packages"
}

# Prints the path of the program $1, in the version $2, from conda-forge's package $3 or of that name.
install_runtime() {
    local prefix=$cache/runtimes/$1-$2
    install_conda "$prefix" "${3:-$1}=$2"
    echo "$prefix/bin/$1"
}

# Prints the path of a Ruby of this version: the one on PATH if it fits, or else conda-forge's.
find_ruby() {
    if [[ $(ruby -e 'print RUBY_VERSION') == "$1".* ]]; then
        ruby -e 'puts RbConfig.ruby'
    else
        install_runtime ruby "$1"
    fi
}

# The same for Mono.
find_mono() {
    if [[ $(mono --version=number) == "$1".* ]]; then
        command -v mono
    else
        install_runtime mono "$1"
    fi
}

# The same for a Node.js that can run the code of Chrome's DevTools, which Debian 12's can't.
find_node() {
    if (($(node -p 'parseInt(process.versions.node)') >= 20)); then
        command -v node
    else
        install_runtime node 24 nodejs
    fi
}

# Runs a command, and shows its output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) && return
    echo "$output" >&2
    return 1
}

# Builds ext/$2 with the Ruby $1 as `gem install` would, into lib/.
build_part() {
    local ruby=$1 part=$2 directory
    directory=build/gem/$("$ruby" -e 'print RUBY_VERSION, "-", RUBY_PLATFORM')/$part
    mkdir -p "$directory"
    quietly env -C "$directory" "$ruby" "$root/ext/$part/extconf.rb"
    # extconf.rb lets a gem install without the part. Here that is a failure.
    grep -q SOURCES "$directory/Makefile" || env -C "$directory" "$ruby" "$root/ext/$part/extconf.rb" >&2
    grep -q SOURCES "$directory/Makefile" || fail "cannot build ext/$part"
    make --silent -C "$directory" install sitearchdir="$root/lib"
}

# conda-forge's Ruby builds gems with the tools of its own build machine, by name. Prints a folder
# that has the system's tools under those names.
conda_tools() {
    local tool folder=$cache/conda-tools
    mkdir -p "$folder"
    for tool in cc c++ ar; do
        if command -v "$tool" >/dev/null; then
            ln -sf "$(command -v "$tool")" "$folder/$(uname -m)-conda-linux-gnu-$tool"
        fi
    done
    echo "$folder"
}

# Installs the JavaScript tools of package.json into node_modules/.
install_node_packages() {
    command -v npm >/dev/null || install_packages nodejs npm
    [[ node_modules/.package-lock.json -nt package-lock.json ]] || quietly npm ci --ignore-scripts
}

# Installs gems, given as NAME:VERSION, for the Ruby $1 into the folder $2. A flag among them goes to
# `gem install` for those after it.
install_gems() {
    local ruby=$1 home=$2 gem flags=()
    shift 2
    for gem in "$@"; do
        [[ $gem == -* ]] && flags+=("$gem") && continue
        # A precompiled gem has its platform in its name.
        compgen -G "$home/specifications/${gem/:/-}?(-*).gemspec" >/dev/null && continue
        echo "Installing $gem" >&2
        quietly env GEM_HOME="$home" PATH="$(dirname "$(command -v "$ruby")"):$(conda_tools):$PATH" \
            "$ruby" -S gem install --no-document --install-dir "$home" "${flags[@]}" "$gem"
    done
}

# Installs what examples/rails and its tests need, for the Ruby 3.4 that $1 is, and prints the gems'
# folder. With the gems that come with that Ruby the list is whole, so every version is pinned.
install_rails() {
    local home=$cache/rails-gems/3.4
    install_packages curl wrk
    install_gems "$1" "$home" --ignore-dependencies \
        {railties,actionpack,actionview,activejob,activesupport}:8.1.4.1 puma:8.0.2 sidekiq:8.1.7 \
        sinatra:4.2.1 builder:3.3.0 concurrent-ruby:1.3.8 connection_pool:3.0.2 crass:1.0.8 erubi:1.13.1 \
        globalid:1.4.0 i18n:1.15.2 json:3.1.0 logger:1.7.0 loofah:2.25.3 mustermann:3.1.1 nio4r:2.7.5 nokogiri:1.19.7 \
        rack:3.2.9 rack-protection:4.2.1 rack-session:2.1.2 rack-test:2.3.0 rackup:2.3.1 \
        rails-dom-testing:2.3.0 rails-html-sanitizer:1.7.2 redis-client:0.31.0 thor:1.5.0 tilt:2.9.0 \
        tzinfo:2.0.6 useragent:0.16.11 zeitwerk:2.8.3
    echo "$home"
}

# Installs what the applications of test/diagnoses need, for the Ruby 3.4 that $1 is, and prints the path of
# their gems. That is the rest of a new Rails application's Gemfile, then releases that leak, and their fixes.
install_diagnosis_gems() {
    local home=$cache/diagnosis-gems/3.4 rails
    rails=$(install_rails "$1")
    install_gems "$1" "$home" --ignore-dependencies \
        {rails,actioncable,actionmailbox,actionmailer,actiontext,activemodel,activerecord,activestorage}:8.1.4.1 \
        action_text-trix:2.1.19 bootsnap:1.26.2 et-orbi:1.4.2 ffi:1.17.4 fugit:1.14.0 image_processing:1.14.0 \
        importmap-rails:2.2.3 jbuilder:2.15.1 mail:2.9.1 marcel:1.2.1 mini_magick:5.4.0 mini_mime:1.1.5 msgpack:1.8.7 \
        propshaft:1.3.2 raabro:1.5.0 ruby-vips:2.3.0 solid_cable:4.1.0 solid_cache:1.0.10 solid_queue:1.7.2 \
        sqlite3:2.10.2 stimulus-rails:1.3.4 turbo-rails:2.0.23 websocket-driver:0.9.2 websocket-extensions:0.3.0 \
        grape:{1.3.3,1.4.0} logger:1.6.0 {activerecord,activemodel,activesupport}:{7.2.0,7.2.1} dry-core:1.2.0 \
        dry-inflector:1.3.1 dry-logic:1.6.0 dry-types:1.9.1 mustermann-grape:1.0.2 rack:2.2.26 rack-accept:0.4.5 \
        oj:{3.12.2,3.12.3} redcarpet:{3.3.2,3.3.3} msgpack:{1.7.3,1.7.4}
    echo "$home:$rails"
}

# Installs and builds for the older Rubies whose leaks test/diagnoses has, and prints VERSION:PATH:... of those.
install_diagnosis_rubies() {
    local ruby_3_1 ruby_3_2
    ruby_3_1=$(find_ruby 3.1)
    ruby_3_2=$(install_runtime ruby 3.2.2)
    build_part "$ruby_3_1" slotlight >&2
    build_part "$ruby_3_2" slotlight >&2
    install_gems "$ruby_3_1" "$cache/diagnosis-gems/3.1" --ignore-dependencies nokogiri:{1.15.5,1.16.0}
    echo "3.1:$ruby_3_1:3.2.2:$ruby_3_2"
}
