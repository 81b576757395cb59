import type { PageTool } from "../../chat/api";
import { pace, spotlight } from "../animation";
import {
  actionChoices,
  actionSelect,
  columnsOf,
  pagingOf,
  rowsOf,
  selectedRows,
  selectsEveryPage,
} from "../changelist";
import { listOf, listSome, pick, scalar } from "../choices";
import { announceChange, one } from "../dom";
import { filtersOf, resolveFilter } from "../filters";
import { goTo, leavingCard } from "../leaving";
import { type Page, pageKind } from "../page";
import { changelistState } from "../state";
import { type SubmitButton, submit, submitCard } from "../submitting";
import { listUrl } from "../urls";
import { viewOf } from "../view";
import { ANY, defineTool, INTEGER, TEXT } from "./define";

export function listTools(page: Page): PageTool[] {
  // Since Django 6.1 a record's own page can have actions too.
  const actions = actionChoices().length ? [runAction(page)] : [];
  if (pageKind() !== "list") return actions;
  return [
    defineTool({
      name: "get_changelist_state",
      description: "Rows, filters, actions",
      takes: { "offset?": INTEGER },
      summary: "Read the list",
      prepare: ({ offset }) => ({ run: () => changelistState(page, wholeNumber(offset ?? 0, "offset", 0)) }),
    }),
    browse(page),
    ...(one(document, "#changelist.filtered") ? [applyFilter(page)] : []),
    ...(one(document, ".action-select") ? [selectRows(page)] : []),
    ...actions,
  ];
}

function wholeNumber(value: unknown, name: string, least: number, most = Number.POSITIVE_INFINITY): number {
  const number = Number(value);
  if (Number.isInteger(number) && number >= least && number <= most) return number;
  throw new Error(
    `${name} must be a whole number from ${least}${Number.isFinite(most) ? ` to ${most}` : ""}.`,
  );
}

function browse(page: Page): PageTool {
  return defineTool({
    name: "browse_changelist",
    description: 'Search, sort ("-total") or page',
    takes: { "search?": TEXT, "sort?": TEXT, "page?": INTEGER },
    summary: "Browse the list",
    navigates: true,
    prepare({ search, sort, page: number }) {
      const view = viewOf(page);
      const changes: Record<string, string[]> = {};
      if (search != null) {
        if (search && !one(view.root, "#searchbar"))
          throw new Error("This list has no search that you may use.");
        changes.q = [scalar(search)];
      }
      if (sort != null) {
        const sortable = columnsOf(view).filter(({ order }) => order);
        const orders = listOf(sort)
          .flatMap((names) => names.split(","))
          .map((name) => {
            const descending = name.trim().startsWith("-");
            return (
              (descending ? "-" : "") + pick(sortable, name.replace(/^\s*-?/, ""), "sortable column").order
            );
          });
        changes.o = [orders.join(".")];
      }
      if (number != null)
        changes.p = [`${wholeNumber(number, "page", 1, changes.q ? 1 : pagingOf(view, 0).pages)}`];
      if (!Object.keys(changes).length) throw new Error("Give search, sort or page.");
      const url = listUrl(changes);
      return { card: () => leavingCard(page, url), run: (call) => goTo(url, call) };
    },
  });
}

function applyFilter(page: Page): PageTool {
  return defineTool({
    name: "apply_filter",
    description: 'Set a filter; "All" clears',
    takes: { filter_name: TEXT, value: ANY },
    summary: "Filter by {filter_name}",
    asks: "Filter this list by {filter_name}?",
    navigates: true,
    async prepare({ filter_name, value }) {
      const { url, ...names } = await resolveFilter(
        page,
        filtersOf(page, viewOf(page)),
        scalar(filter_name),
        value,
      );
      const message = page.t("Filter {record} by {title}: {choice}?", { ...names, record: page.record });
      return {
        card: () => leavingCard(page, url, { kind: "edit", message }),
        run: (call) => goTo(url, call),
      };
    },
  });
}

function selectRows(page: Page): PageTool {
  return defineTool({
    name: "select_changelist_rows",
    description: 'Select only these; ["*"] is all pages',
    takes: { row_ids: { type: "array", items: TEXT } },
    summary: "Select rows",
    asks: "Select these rows?",
    prepare({ row_ids }) {
      const rows = rowsOf(viewOf(page));
      const here = rows.map(({ id }) => id);
      const everyPage = `${listOf(row_ids)}` === "*" && !here.includes("*");
      const ids = everyPage ? here : [...new Set(listOf(row_ids))];
      const absent = ids.filter((id) => !here.includes(id));
      if (absent.length)
        throw new Error(
          `Not on this page: ${listSome(absent)}. Nothing was selected. Here: ${listSome(here)}`,
        );
      const selectAll = one(document, ".actions .question a");
      if (everyPage && !selectAll && pagingOf(viewOf(page), 0).pages > 1)
        throw new Error("This list cannot select across pages.");
      const message = page.t("Select in {record}: {rows}?", {
        record: page.record,
        rows: everyPage ? page.t("all") : listSome(ids),
      });
      return {
        card: () => ({ kind: "edit", message }),
        async run() {
          if (selectsEveryPage()) one(document, ".actions .clear a")?.click();
          const duration = pace(ids.length);
          for (const { id, checkbox } of rows) {
            if (checkbox && checkbox.checked !== ids.includes(id)) checkbox.click();
            if (checkbox?.checked && !everyPage)
              await spotlight(checkbox.closest("tr") ?? checkbox, duration() / 2);
          }
          if (everyPage) selectAll?.click();
          const selected = selectedRows(page);
          const result = {
            selected: selectsEveryPage() ? "all pages" : selected.rows.map(({ id }) => id),
            count: selected.count,
          };
          return selected.rows.length === ids.length
            ? result
            : { error: "The page did not select them all.", ...result };
        },
      };
    },
  });
}

function runAction(page: Page): PageTool {
  return defineTool({
    name: "run_admin_action",
    description: "Run on the selection",
    takes: { action_name: TEXT },
    summary: "Run the action {action_name}",
    asks: "Run {action_name} on the selected rows?",
    navigates: true,
    prepare({ action_name }) {
      const action = pick(actionChoices(), scalar(action_name), "action");
      const select = actionSelect();
      const button = one<SubmitButton>(select?.closest(".actions"), "[name=index]");
      if (!select || !button) throw new Error("This page has no button to run an action.");
      return {
        card: () => submitCard(page, button, action),
        run(call) {
          select.value = action.value;
          announceChange(select);
          return submit(page, button, call);
        },
      };
    },
  });
}
