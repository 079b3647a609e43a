#!/usr/bin/env bash
# Installs the package into an empty project outside the checkout, and uses it as a new user would.
# It comes from a tarball or, given `git`, from the last commit.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT

source="git+file://$root"
[ "${1:-}" = git ] || source="./$(cd "$root" && npm pack --silent --pack-destination "$project" | tail -1)"
cd "$project"
echo '{"private": true, "type": "module"}' >package.json
npm install --no-audit --no-fund "$source"

npx hookladder demo | grep 'attempt 7 of 7'
npx hookladder run builtin:all --strict --junit junit.xml | tail -2

npx hookladder run builtin:handler --strict --gateway standard | tail -2

npx hookladder run builtin:handler --strict --gateway stripe | tail -2
HOOKLADDER_URL=http://127.0.0.1:1 node --require hookladder/preload/midtrans -e 0

for file in profile.schema.json scenario.schema.json examples/profiles; do test -e "node_modules/hookladder/$file"; done

# A new user's first steps: init, then the lines that it asks for.
mkdir shop
cp "$root"/test/apps/sequences/*.js shop
(
  cd shop
  echo '{"private": true, "type": "module", "scripts": {"start": "node server.js"}}' >package.json
  PATH="$project/node_modules/.bin:$PATH"
  hookladder init
  sed -i -e 's/FILL_IN_SECRET:/SECRET:/; s/FILL_IN_API_KEY:.*/DATABASE: ${HOOKLADDER_TMP}\/shop.db/' \
    -e 's/# new_order:/new_order: POST \/orders/; s/# probe: GET \/test/probe: GET /' hookladder.yaml
  hookladder test --verbose --html report.html | tee output.txt | tail -8
  grep -q '^pass  *concurrent-duplicate' output.txt
  grep -q 'concurrent-duplicate' report.html
)

cp "$root/test/package/consumer.ts" .
"$root/node_modules/.bin/tsc" --strict --module nodenext --target es2023 --typeRoots "$root/node_modules/@types" --types node consumer.ts
node consumer.js
