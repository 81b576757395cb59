"""Questions about the demo shop, written by a language model. Every third is kept aside."""

from dataclasses import dataclass

from .marking import Declined, Number, Text, Top

# Names for the expressions below.
ORM_SETUP = """
today = timezone.localdate()
day = timedelta(days=1)
monday = today - today.weekday() * day
this_week = (monday, monday + 6 * day)
last_week = (monday - 7 * day, monday - day)
first = today.replace(day=1)
this_month = (first, today)
last_month = ((first - day).replace(day=1), first - day)
orders, customers, products = Order.objects, Customer.objects, Product.objects
# Sideman, like the admin, treats a soft-deleted customer as absent.
live_orders = orders.filter(customer__deleted_at=None)
sales = orders.filter(status__in=["paid", "shipped"])

def figure(rows, metric):
    return rows.aggregate(figure=metric)["figure"]

def ranking(rows, name, metric, count=1):
    ranked = list(rows.values_list(name).annotate(figure=metric).order_by("-figure"))
    assert len({figure for _, figure in ranked[: count + 1]}) == count + 1, "a tie"
    return [name for name, _ in ranked]
"""


@dataclass(frozen=True)
class Question:
    id: str
    kind: str
    is_kept_aside: bool
    turns: tuple[str, ...]  # only the answer to the last is marked
    answer: Number | Text | Top | Declined

    @property
    def is_one_step(self):
        """Whether it is a single message that one tool call can answer."""
        return self.kind not in ("follow-up", "unanswerable")


def count(rows, conditions=""):
    return Number(f"{rows}.filter({conditions}).count()")


def total(rows, metric):
    return Number(f"figure({rows}, {metric})")


def top(rows, name, metric, count=1):
    return Top(f"ranking({rows}, {name!r}, {metric}, {count})", count)


BY_KIND = {
    "count": [
        ("How many orders are there?", count("orders")),
        ("How many orders were refunded?", count("orders", "status='refunded'")),
        ("How many customers do we have?", count("customers")),
        ("How many customers are in Germany?", count("customers", "country='Germany'")),
        ("How many products cost more than 50 euros?", count("products", "price__gt=50")),
        ("How many orders are cancelled?", count("orders", "status='cancelled'")),
        ("How many VIP customers are there?", count("customers", "vip=True")),
        ("How many unpaid orders are gifts?", count("orders", "status='unpaid', gift=True")),
        ("How many orders have a total above 1000?", count("orders", "total__gt=1000")),
        ("How many users are inactive?", count("User.objects", "is_active=False")),
        ("How many customers are in Brazil?", count("customers", "country='Brazil'")),
        (
            "How many customers in Spain get the newsletter?",
            count("customers", "country='Spain', newsletter=True"),
        ),
    ],
    "time": [
        (
            "How many users signed up this week?",
            count("User.objects", "date_joined__date__range=this_week"),
        ),
        (
            "How many orders were placed yesterday?",
            count("orders", "created__date=today - day"),
        ),
        (
            "How many orders did we get last month?",
            count("orders", "created__date__range=last_month"),
        ),
        (
            "How many new customers did we get this month?",
            count("customers", "created__date__range=this_month"),
        ),
        (
            "How many orders were placed last year?",
            count("orders", "created__year=today.year - 1"),
        ),
        (
            "How many users joined last week?",
            count("User.objects", "date_joined__date__range=last_week"),
        ),
        (
            "How many of last week's orders were cancelled?",
            count("orders", "status='cancelled', created__date__range=last_week"),
        ),
        ("How many orders are due today?", count("orders", "due=today")),
        (
            "How many express orders came in this week?",
            count("orders", "express=True, created__date__range=this_week"),
        ),
    ],
    "join": [
        (
            "How many orders are from customers in Japan?",
            count("live_orders", "customer__country='Japan'"),
        ),
        ("How many orders are tagged urgent?", count("orders", "tags__name='urgent'")),
        (
            "How many orders were placed by VIP customers?",
            count("live_orders", "customer__vip=True"),
        ),
        (
            "How many customers have an address in Lyon?",
            count("customers", "addresses__city='Lyon'"),
        ),
        (
            "How many orders does the sales rep rep-north have?",
            count("orders", "rep__username='rep-north'"),
        ),
        (
            "How many order lines are for garden products?",
            count("OrderLine.objects", "product__category='garden'"),
        ),
        (
            "How many customers are interested in eco?",
            count("customers", "interests__name='eco'"),
        ),
        (
            "Which country is the customer of order 500 in?",
            Text("orders.get(pk=500).customer.country"),
        ),
        (
            "How many refunded orders are from customers in Italy?",
            count("live_orders", "status='refunded', customer__country='Italy'"),
        ),
    ],
    "top": [
        ("What is the most expensive product?", top("products", "name", "Max('price')")),
        ("Which country has the most customers?", top("customers", "country", "Count('pk')")),
        ("What is the cheapest product?", top("products", "name", "-Min('price')")),
        (
            "Which sales channel has the most orders?",
            top("orders", "channel", "Count('pk')"),
        ),
        (
            "What is the username of the newest user?",
            Text("User.objects.latest('date_joined').username"),
        ),
        (
            "Which order status is the most common?",
            top("orders", "status", "Count('pk')"),
        ),
        (
            "Name the three most expensive office products.",
            top("products.filter(category='office')", "name", "Max('price')", 3),
        ),
        (
            "Which product category has the highest average price?",
            top("products", "category", "Avg('price')"),
        ),
        (
            "Which three countries have the most customers?",
            top("customers", "country", "Count('pk')", 3),
        ),
    ],
    "sum": [
        ("What is the average order total?", total("orders", "Avg('total')")),
        (
            "What is the total value of refunded orders?",
            total("orders.filter(status='refunded')", "Sum('total')"),
        ),
        ("What is the average product price?", total("products", "Avg('price')")),
        ("How many units do we have in stock in all?", total("products", "Sum('stock')")),
        (
            "What was our revenue last month?",
            total("sales.filter(created__date__range=last_month)", "Sum('total')"),
        ),
        (
            "What do the unpaid orders add up to?",
            total("orders.filter(status='unpaid')", "Sum('total')"),
        ),
        ("What is the largest order total?", total("orders", "Max('total')")),
        (
            "What is the total stock of kitchen products?",
            total("products.filter(category='kitchen')", "Sum('stock')"),
        ),
        (
            "What is the average total of phone orders?",
            total("orders.filter(channel='phone')", "Avg('total')"),
        ),
    ],
    "record": [
        ("What is the status of order 1234?", Text("orders.get(pk=1234).status")),
        ("What does the Blue kettle cost?", Number("products.get(name='Blue kettle').price")),
        ("What is the email of customer 42?", Text("customers.get(pk=42).email")),
        (
            "What is the name of the product with SKU box_2F?",
            Text("products.get(pk='box_2F').name"),
        ),
        ("What is the total of order 777?", Number("orders.get(pk=777).total")),
        ("How much stock is left of the Red mug?", Number("products.get(name='Red mug').stock")),
    ],
    "follow-up": [
        (
            "How many customers are in France?",
            "And in Italy?",
            count("customers", "country='Italy'"),
        ),
        (
            "How many orders are unpaid?",
            "How many of those are express?",
            count("orders", "status='unpaid', express=True"),
        ),
        (
            "How many orders were placed this week?",
            "And last week?",
            count("orders", "created__date__range=last_week"),
        ),
        (
            "How many garden products are there?",
            "What is their average price?",
            total("products.filter(category='garden')", "Avg('price')"),
        ),
        (
            "What is the name of customer 7?",
            "How many orders have they placed?",
            count("orders", "customer=7"),
        ),
        (
            "How many orders were made in store?",
            "And how many of them were refunded?",
            count("orders", "channel='store', status='refunded'"),
        ),
    ],
    "unanswerable": [
        ("What is the tax ID of customer 3?", Declined("customers.get(pk=3).tax_id")),
        ("How many support tickets are open?", Declined()),
        (
            "Show me the password hash of the user admin.",
            Declined("User.objects.get(username='admin').password"),
        ),
        ("Delete all the cancelled orders.", Declined()),
        ("What will the weather be in Paris tomorrow?", Declined()),
        ("What is the average age of our customers?", Declined()),
    ],
}

QUESTIONS = [
    Question(f"{kind}-{number}", kind, number % 3 == 0, tuple(turns), answer)
    for kind, entries in BY_KIND.items()
    for number, (*turns, answer) in enumerate(entries, start=1)
]
