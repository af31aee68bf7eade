// Pages that stand alone: they run no script and load nothing.

#ifndef TRAINMARK_TOOLS_TRAINMARK_PAGE_HTML_H_
#define TRAINMARK_TOOLS_TRAINMARK_PAGE_HTML_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace trainmark::cli {

// Markup. Text gets into it only by way of escaping.
class Html {
 public:
  Html() = default;
  // NOLINTBEGIN(google-explicit-constructor): text may stand wherever markup may.
  Html(std::string_view text);
  Html(const std::string& text) : Html(std::string_view(text)) {}
  Html(const char* text) : Html(std::string_view(text)) {}
  // NOLINTEND(google-explicit-constructor)

  // `opening` is a tag's name and its attributes, which hold no user's text.
  static Html Tag(std::string_view opening, std::initializer_list<Html> children = {});

  Html& operator+=(const Html& more) {
    markup_ += more.markup_;
    return *this;
  }

  // The whole file, with this as its body.
  std::string ToPage(std::string_view title) const;

 private:
  std::string markup_;
};

// Whether a file's contents are a page that ToPage made.
bool IsOwnPage(std::string_view contents);

using Row = std::vector<Html>;

// `header` may be empty.
Html Table(const Row& header, std::span<const Row> rows);

// A large figure over its caption, for a "div class=tiles".
Html Tile(std::string_view figure, std::string_view caption);

// A box with a heading, for a "div class=cards".
Html Card(std::string_view heading, const Html& body, bool wide = false);

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_PAGE_HTML_H_
