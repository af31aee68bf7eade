#include "tools/trainmark/page/html.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace trainmark::cli {
namespace {

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<style>
body { max-width: 1160px; margin: 0 auto; padding: 28px 20px; background: #f5f6f8; color: #1c2330;
       font: 14px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 26px }
h2 { margin: 0 0 10px; font-size: 15px }
.pass { color: #1e7d45 }
.fail { color: #b92d3e }
.inconclusive { color: #a06a00 }
.findings :is(th, td):not(:last-child) { white-space: nowrap }
.quiet, th { color: #5d6879 }
.notice { margin: 16px 0; padding: 10px 16px; background: #fff6e0; border-left: 4px solid #e0a100 }
.tiles, .cards { display: grid; gap: 14px; margin: 14px 0 }
.tiles { grid-template-columns: repeat(auto-fit, minmax(170px, 1fr)) }
.cards { grid-template-columns: repeat(auto-fit, minmax(min(460px, 100%), 1fr)) }
.tiles > div, section { padding: 14px 18px; background: white; border: 1px solid #dfe3ea;
                        border-radius: 8px }
.tiles b { display: block; font-size: 24px }
.wide { grid-column: 1 / -1 }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 4px 14px 4px 0; text-align: left; vertical-align: top }
tr + tr { border-top: 1px solid #edf0f4 }
td:first-child { white-space: nowrap }
summary { cursor: pointer; margin-top: 8px; color: #2563b8 }
svg { width: 100%; font-size: 12px; fill: #5d6879 }
.swatch { display: inline-block; width: 10px; height: 10px; margin-right: 8px; border-radius: 2px }
.bar { display: flex; height: 28px; margin-bottom: 12px; border-radius: 4px; overflow: hidden }
.signatures td { height: 56px; width: 28%; vertical-align: bottom; border-bottom: 1px solid #5d6879 }
.signatures td:first-child { width: auto }
ul { margin: 0; padding-left: 18px }
@media print {
  body { background: white; print-color-adjust: exact }
  section:not(.wide), tr { break-inside: avoid }
  details::details-content { content-visibility: visible }
}
</style>
)";

Html Cells(std::string_view tag, const Row& row) {
  Html cells;
  for (const Html& cell : row) cells += Html::Tag(tag, {cell});
  return Html::Tag("tr", {cells});
}

}  // namespace

Html::Html(std::string_view text)
    : markup_(absl::StrReplaceAll(text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}})) {}

Html Html::Tag(std::string_view opening, std::initializer_list<Html> children) {
  Html element;
  element.markup_ = absl::StrCat("<", opening, ">");
  for (const Html& child : children) element += child;
  absl::StrAppend(&element.markup_, "</", opening.substr(0, opening.find(' ')), ">");
  return element;
}

std::string Html::ToPage(std::string_view title) const {
  return absl::StrCat(kHead, Tag("title", {title}).markup_, "\n", markup_, "\n</html>\n");
}

bool IsOwnPage(std::string_view contents) {
  // The style may differ from release to release.
  return contents.starts_with(kHead.substr(0, kHead.find("<style>")));
}

Html Table(const Row& header, std::span<const Row> rows) {
  Html body = header.empty() ? Html() : Cells("th", header);
  for (const Row& row : rows) body += Cells("td", row);
  return Html::Tag("table", {body});
}

Html Tile(std::string_view figure, std::string_view caption) {
  return Html::Tag("div", {Html::Tag("b", {figure}), Html::Tag("span class=quiet", {caption})});
}

Html Card(std::string_view heading, const Html& body, bool wide) {
  return Html::Tag(wide ? "section class=wide" : "section", {Html::Tag("h2", {heading}), body});
}

}  // namespace trainmark::cli
