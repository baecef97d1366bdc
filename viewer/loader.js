// Gives each of the page's modules an address, so that they import each other with no bundler.
{
  /** @type {Record<string, string>} */
  const imports = {};
  for (const module of document.querySelectorAll("script[data-module]")) {
    const name = `viewer/${module.getAttribute("data-module")}`;
    imports[name] = `data:text/javascript,${encodeURIComponent(`${module.textContent}//# sourceURL=${name}`)}`;
  }
  const map = document.createElement("script");
  map.type = "importmap";
  map.textContent = JSON.stringify({ imports });
  document.head.append(map);
  import(`viewer/${document.currentScript?.dataset.start}`)
    .then((main) => main.start())
    .catch((error) => {
      document.body.textContent = `This report can't be shown. The file may be cut short, or the browser too old. (${error})`;
    });
}
