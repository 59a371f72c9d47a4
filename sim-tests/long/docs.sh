# shellcheck shell=bash disable=SC2154
# Runs each `sh` block of the README and the docs. A line may end in "# exits with N".
install_packages parallel
ln -s "$root/traces" "$work/traces"
for page in README.md docs/*.md; do
  awk '/^```/ { inside = $0 == "```sh"; next } inside' "$page" | sed -E 's/ +# exits with ([0-9])$/ \&\& exit 9 || (($? == \1))/' >"$work/page.sh"
  (cd "$work" && PATH=$root/build:$PATH bash -e page.sh >page.log 2>&1) || { cat "$work/page.log"; exit 1; }
done
echo "Every command in the docs ran as shown."
