import type { PageTool } from "../../chat/api";
import { normalise, pick, scalar } from "../choices";
import { checkOpens, goTo, leavingCard } from "../leaving";
import type { Page } from "../page";
import { modelRoute, refuseProbe, routeUrl } from "../urls";
import { defineTool, OBJECT, type Prepared, TEXT } from "./define";

const MOST_ROUTES = 90;

export function navigationTools(page: Page): PageTool[] {
  const { routes } = page.site;
  const opening = (url: URL): Prepared => {
    refuseProbe(page, url);
    return {
      card: () => leavingCard(page, url),
      run: (call) => checkOpens(page, url).then(() => goTo(url, call)),
    };
  };

  return [
    defineTool({
      name: "open_changelist",
      description: "Open a list; filters are lookups",
      takes: { "app_label?": TEXT, model: TEXT, "filters?": OBJECT },
      summary: "Open the {model} list",
      navigates: true,
      prepare: ({ app_label, model, filters }) =>
        opening(routeUrl(modelRoute(page, app_label, model, "changelist"), filters)),
    }),
    defineTool({
      name: "open_changeform",
      description: "Open a record; no pk: add one",
      takes: { "app_label?": TEXT, model: TEXT, "pk?": TEXT },
      summary: "Open the {model} form",
      navigates: true,
      prepare({ app_label, model, pk }) {
        const isNew = scalar(pk) === "";
        return opening(
          routeUrl(modelRoute(page, app_label, model, isNew ? "add" : "change"), isNew ? {} : { pk }),
        );
      },
    }),
    defineTool({
      name: "navigate_to",
      description: "Open a URL",
      takes: { url: TEXT },
      summary: "Open {url}",
      navigates: true,
      prepare(args) {
        const url = new URL(scalar(args.url), location.href);
        // A script that the model wrote could read whatever these tools withhold.
        if (!/^https?:$/.test(url.protocol)) throw new Error("Only http and https addresses can be opened.");
        return opening(url);
      },
    }),
    defineTool({
      name: "navigate_to_route",
      description: "Open a route",
      takes: { route_id: TEXT, "params?": OBJECT },
      summary: "Open {route_id}",
      navigates: true,
      prepare: ({ route_id, params }) =>
        opening(
          routeUrl(
            pick(
              routes.map((route) => ({ ...route, value: route.id, text: route.id })),
              scalar(route_id),
              "route",
            ),
            params,
          ),
        ),
    }),
    defineTool({
      name: "list_routes",
      description: "Route ids",
      takes: routes.length > MOST_ROUTES ? { "search?": TEXT } : {},
      summary: "List the admin's pages",
      prepare: ({ search }) => ({
        run() {
          const found = routes.filter(({ id, label }) =>
            normalise(id + label).includes(normalise(scalar(search))),
          );
          const more = found.length - MOST_ROUTES;
          return {
            routes: Object.fromEntries(found.slice(0, MOST_ROUTES).map(({ id, url }) => [id, url])),
            more: more > 0 ? `${more} more: narrow with search` : undefined,
          };
        },
      }),
    }),
  ];
}
