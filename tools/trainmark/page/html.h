// Builds self-contained HTML pages, which run no scripts and load no other files.
//
//   const Html body = Html::Tag("main", {Html::Tag("h1", {title}), Card("Runs", table)});
//   const std::string file = body.ToPage(title);

#ifndef TRAINMARK_TOOLS_TRAINMARK_PAGE_HTML_H_
#define TRAINMARK_TOOLS_TRAINMARK_PAGE_HTML_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace trainmark::cli {

// A fragment of HTML. Strings convert to it implicitly, and are always escaped.
class Html {
 public:
  Html() = default;
  // NOLINTBEGIN(google-explicit-constructor): text may stand wherever markup may.
  Html(std::string_view text);
  Html(const std::string& text) : Html(std::string_view(text)) {}
  Html(const char* text) : Html(std::string_view(text)) {}
  // NOLINTEND(google-explicit-constructor)

  // `opening` is the tag's name and attributes, such as "p class=quiet". It is not escaped, so it
  // must not contain text from the user.
  static Html Tag(std::string_view opening, std::initializer_list<Html> children = {});

  Html& operator+=(const Html& more) {
    markup_ += more.markup_;
    return *this;
  }

  // Returns a complete HTML file with this fragment as its body.
  std::string ToPage(std::string_view title) const;

 private:
  std::string markup_;
};

// Whether a file's contents are a page that ToPage made.
bool IsOwnPage(std::string_view contents);

using Row = std::vector<Html>;

// `header` may be empty.
Html Table(const Row& header, std::span<const Row> rows);

// A large number above its caption. Put it in a "div class=tiles".
Html Tile(std::string_view figure, std::string_view caption);

// A box with a heading. Put it in a "div class=cards".
Html Card(std::string_view heading, const Html& body, bool wide = false);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_PAGE_HTML_H_
