#!/usr/bin/env bash
# Checks, outside the checkout, that each way to install docgraph does its job.
#
#   scripts/check-installs.sh [PYTHON...]   the light wheel with each Python; by default this one
#   scripts/check-installs.sh --size        only the light install's size
#
# `python` must have the full docgraph's dependencies: they are gigabytes, so the full wheel
# borrows them. The installs by git get what is committed.
set -euo pipefail
clone=$(cd "$(dirname "$0")/.." && pwd)
most_megabytes=700

work=$(mktemp -d)
server=
trap '[ -z "$server" ] || kill "$server"; rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH
export DOCGRAPH_CACHE="$work/cache" PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_QUIET=1

fail() { echo "Failed: $*" >&2; exit 1; }

install_light() {
  "$1" -m venv --clear light
  light/bin/pip install "$clone/wheels/predict"
  local megabytes=$(($(du -sk light | cut -f1) * 1024 / 1000000))
  echo "The light install has $megabytes MB with $(light/bin/python --version)."
  [ "$megabytes" -le $most_megabytes ] || fail "that is over $most_megabytes MB."
}

# The arguments are the words that start the command.
predicts() {
  local contract=data/unseen/contract.pdf address
  "$@" predict run/model $contract scan.* --no_cache > records.jsonl
  [ "$(grep -c '"fields"' records.jsonl)" = 2 ] || fail "predict"
  "$@" predict run/model $contract --out results.xlsx
  "$@" predict builtin:invoices invoices/unseen/invoice.pdf > invoice.jsonl
  grep -q '"total_amount":\[{' invoice.jsonl || fail "predict, with builtin:invoices"
  "$@" predict sorter/model $contract > class.jsonl
  grep -q '"label"' class.jsonl || fail "predict, with a classifier"
  "$@" read scan.* --no_cache > text.jsonl
  grep -q '"origin":"ocr"' text.jsonl || fail "read"
  "$@" report run/model $contract --out report.html
  grep -q 'data:image/webp' report.html || fail "report"
  mkfifo announced
  "$@" serve run/model --port 0 > announced &
  server=$!
  read -r _ _ address < announced
  curl --silent --fail --noproxy '*' --form file=@$contract "$address/predict" > served.json
  grep -q '"fields"' served.json || fail "serve"
  kill $server && wait $server
  server=
  "$@" cache --clear > /dev/null
  rm announced results.xlsx report.html
}

install_full() {
  rm -rf full
  python -m pip install --no-deps --target full "$1"
  [ -x full/bin/docgraph ] && [ -f full/docgraph/__main__.py ] || fail "$1 lacks the command."
}

if [ "${1-}" = --size ]; then
  install_light python
  exit
fi

python -m pip wheel --no-deps "$clone"
install_full ./docgraph-*.whl
full=(env PYTHONPATH="$work/full" python -m docgraph)
brief=(--trainer.max_epochs=1 --trainer.limit_train_batches=4 --wandb.mode=disabled)
PYTHONPATH="$work/full" python - <<'END'
from pathlib import Path

from docgraph.samples.contracts import write_contracts
from docgraph.samples.invoices import write_invoices
from docgraph.samples.pages import write_pages

write_contracts(Path("data"), count=8, scans=0)
write_invoices(Path("invoices"), count=8, scans=0)
write_pages(Path("pages"), per_class=4, scans=0)
write_pages(Path("scans"), per_class=3, scans=1)
next(Path("scans").rglob("*.jpg")).rename("scan.jpg")
END
"${full[@]}" fit --config kie.yaml --data.root data --data.held_out=0 --run_dir run "${brief[@]}"
"${full[@]}" fit --config classify.yaml --data.root pages --run_dir sorter "${brief[@]}"
predicts "${full[@]}"
echo "The full wheel does its job."

install_full "git+file://$clone"
"${full[@]}" check --config kie.yaml --data.root data > /dev/null
predicts "${full[@]}"
echo "The full install by git does its job."

for python in "${@:-python}"; do
  install_light "$python"
  predicts light/bin/docgraph
  if light/bin/docgraph fit --config kie.yaml 2> message || ! grep -q 'pip install \.' message; then
    fail "fit does not say what to install."
  fi
  echo "The light wheel does its job."
done

light/bin/pip install --no-deps --force-reinstall "git+file://$clone#subdirectory=wheels/predict"
predicts light/bin/docgraph
echo "The light install by git does its job."
